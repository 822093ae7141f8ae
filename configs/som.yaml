# Kohonen's self-organising map of weather types. docs/other-networks.md has the formulas.

method: som

som:
  neurons: 64           # weather types, on a nearly square grid; tune grows this. 12 to 35 are easier to read
  initial_rate: 0.5     # η; it falls to a fiftieth of that
  initial_radius: null  # σ, in grid steps; if unset, half the grid's width. It falls to 0.5
  presentations: 500    # patterns shown in training, for each neuron

network:
  members: 4            # maps whose forecasts are averaged; the report draws the first

tune:
  hidden: [4, 9, 16, 36, 64, 100, 144]
