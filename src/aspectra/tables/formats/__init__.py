"""A module for each kind of file: rows of cells in, and rows of cells out."""
