"""A checked table to inputs and targets. Nothing here is fitted, and no row's inputs use a later row."""
