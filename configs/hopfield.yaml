# A Hopfield network that recalls what followed situations like the present one.
# docs/other-networks.md has the formulas.

method: hopfield

hopfield:
  form: continuous      # continuous has a softmax update; discrete has Hebbian weights and neurons of ±1
  patterns: 1024        # the most that are stored; similar situations are merged to fit. tune grows this
  beta: 15.0            # continuous: the higher, the fewer patterns share in a recall
  neurons: 2048         # discrete: it stores at most 0.14 patterns for each

network:
  members: 4            # memories whose recalls are averaged

tune:
  hidden: [16, 64, 256, 1024, 4096]
