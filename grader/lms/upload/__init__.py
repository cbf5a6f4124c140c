"""From marks to the sheet's rows and feedback.zip."""
