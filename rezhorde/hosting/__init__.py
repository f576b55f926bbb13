"""Running a stack: processes, their supervision, ports and the data folder."""
