# A recurrent network, trained by backpropagation through time. docs/other-networks.md has the formulas.

method: recurrent

recurrent:
  cell: gru             # gru, or elman for the simple recurrent network
  neurons: 64           # in the recurrent layer; tune grows this
  steps: 12             # hours of an hourly record that it reads, or days of a daily one
  clip: 1.0             # a gradient that is longer than this is shortened to it

network:                # the layers between the last state and the outputs
  hidden: [128, 96]     # [] reads the outputs straight off the state
  skip: true            # a linear path from the perceptron's inputs; false leaves everything to the recurrent layer
  members: 4

training:
  rate: 0.006
  batch: 256
  epochs: 4

tune:
  hidden: [8, 16, 32, 64, 128]
