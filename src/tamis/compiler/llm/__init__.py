"""The model proposer: what a model is shown, and how little of what it says is believed."""
