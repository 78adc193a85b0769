"""Model folders, batching, ONNX sessions and decoding. Nothing here needs PyTorch."""

import os

# Unless this is set before its import, onnxruntime writes a device id and sends telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
