# What `weatherbp pool` changes of the defaults. These are the settings of the built-in model.

features:
  lags: [1, 2, 3, 4, 6, 9, 12, 15, 18, 21, 24, 36, 48]
  windows: [1d, 3d, 7d]

network:
  hidden: [256, 128]
  skip: false
  dropout: 0.1
  input_dropout: 0.15
  members: 2

training:
  rate: 0.003
  weight_decay: 0.3
  epochs: 8
