"""The stated limits on input. Each is far above real use, and past it a file is refused at once."""

MAX_CLASSES = 255
