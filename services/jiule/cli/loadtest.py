def loadtest() -> None:
    pass
