class PeakLimitError(RuntimeError):
    """A step under `fit` does not fit. `least_peak` is the figure that it needs, or that it took."""

    def __init__(self, limit: int, least_peak: int, message: str = "") -> None:
        super().__init__(limit, least_peak, message)
        self.limit, self.least_peak, self._message = limit, least_peak, message

    def __str__(self) -> str:
        return self._message
