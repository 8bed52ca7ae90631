"""What a language model is shown, and how little of what it says is believed."""
