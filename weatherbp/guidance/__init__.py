"""The runs of a numerical weather model, and the files that hold them."""
