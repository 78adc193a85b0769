"""Model folders, batching, ONNX sessions and decoding. Nothing here needs PyTorch."""
