# Backpropagation as the textbooks give it. docs/methods.md has the formulas.

features:
  anomalies: true       # the series is differenced and deseasonalised; with false, the readings themselves are learnt
  builtin: false
  lags: [1, 2, 3, 6, 12, 24]
  windows: []

network:
  hidden: [16]
  activation: sigmoid
  output_activation: sigmoid  # inputs and targets are scaled to between 0.1 and 0.9
  slope: 1.0            # D
  init_range: 0.3       # weights and thresholds start uniform in [-r, r]; small, so that no neuron starts saturated
  skip: false
  dropout: 0.0
  members: 1

training:
  loss: squared
  lead_weight: 1.5      # early leads count for more in the error; 0 counts all alike
  optimiser: sgd
  rate: 0.15            # η
  schedule: constant
  momentum: 0.9         # the share of each change that is repeated in the next; with 0, try a rate of 0.4
  weight_decay: 0
  batch: 16             # 1 is pattern by pattern, which does best without momentum
  # Whichever of these four rules is met first ends training; null turns one off.
  stop_error: 0.0005    # the mean of (T - O)² / 2 over outputs and patterns
  stop_gradient: 0.0001
  patience: 40
  epochs: 120

tune:
  hidden: [1, 2, 4, 8, 16, 32, 64]
