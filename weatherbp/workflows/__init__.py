"""What each command does for one station, from its input files to its output files. Nothing here prints.

    run         a command's settings, and where its files lie
    overwrite   the rule that keeps a write from destroying something
    init        `init`
    inspect     `inspect`
    forecast    `forecast`, with its outputs and the archive
    alerts      the alerts of a live forecast, which go to their `destinations`
    modelling   `train`, `pool` and `crossval`
    compare     `compare`
    tune        `tune`
    verify      `verify`
    reporting   what those say of their data and their scores

`weatherbp.batch` does the same for many stations at once.
"""
