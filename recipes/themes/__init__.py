"""Builds the English theme table. README.md in this folder has the command."""
