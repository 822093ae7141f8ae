"""`--station all`: a command for every station in the data.

    workers     running tasks in this process, in others, or on a Dask cluster
    stations    finding the stations, giving each its task, and collecting the failures
    notices     saying each of their notices once
    inspect     `inspect`
    fetch       `fetch`
    forecast    `forecast`, into one output or a file for each station
    modelling   `train` and `crossval`, which resume where an earlier run stopped
    verify      `verify`
    ranking     the report of the whole batch

The calling process writes every result. For a cluster it also reads every file, so its workers need no shared disk.
"""
