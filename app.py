"""The entry point for Hugging Face Spaces, and for `python app.py`."""

from bertdemo.cli import main

if __name__ == "__main__":
    main(["serve"])
