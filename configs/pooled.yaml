# What `weatherbp pool` changes of the defaults. These are the settings of the built-in model.

features:
  lags: [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 22, 23, 24, 25, 30, 36, 48]
  windows: [1d, 3d, 7d]

network:
  hidden: [320, 320]    # a residual block for each, all as wide as the widest
  dropout: 0.1
  input_dropout: 0.03

training:
  lead_weight: 1.0
  optimiser: adamw      # with this, the hidden layers learn by Muon
  rate: 0.003
  weight_decay: 0.3
  batch: 1024
  epochs: 1             # an epoch draws one case for every four hours of the pool, and learns from each twice
