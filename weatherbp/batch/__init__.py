"""`--station all`: a command for every station in the data.

    workers     running tasks in this process, in others, or on a Dask cluster
    stations    finding the stations, giving each its task, and collecting the failures; `inspect`
    forecast    `forecast`, into one table or a file for each station
    modelling   `train` and `crossval`, which resume where an earlier run stopped

The calling process reads and writes every file. A worker gets one station's data and returns its results, so workers
need no shared disk.
"""
