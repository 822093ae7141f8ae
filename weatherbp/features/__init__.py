"""From a checked table to inputs and targets. Nothing here is fitted, and no row's inputs use a later row.

The functions that make inputs are part of the model format. A new constant goes in `spec.CONSTANTS`, and a new kind of
input is a new entry in `inputs.BLOCKS`, so that stored models go on getting the inputs that they were trained on.
"""
