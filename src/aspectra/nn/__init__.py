"""Layers and encoders that several families share."""
