# What `weatherbp pool` changes of the defaults. These are the settings of the built-in model.

network:
  hidden: [256, 128]

training:
  rate: 0.003
  weight_decay: 0.1
  batch: 512
  epochs: 4
