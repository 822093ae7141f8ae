# Bayesian regularisation: MacKay's evidence framework sets the weight decay from the data.
# docs/methods.md has the formulas.

features:
  builtin: false
  lags: [1, 2, 3, 6, 12, 24]
  windows: [1d, 7d]

network:
  hidden: [8]           # small, since the cost grows with the cube of the number of weights
  activation: tanh
  skip: false           # so that the evidence governs every weight
  dropout: 0.0
  members: 1

training:
  evidence: true        # takes the place of weight_decay
  weight_decay: 0       # so that evidence: false shows the network with nothing to restrain it
  loss: squared
  lead_weight: 1.5      # early leads count for more, since later ones mostly repeat each other's errors
  optimiser: adamw
  rate: 0.005
  batch: 64
  epochs: 60

tune:
  hidden: [2, 4, 8, 12, 16]
