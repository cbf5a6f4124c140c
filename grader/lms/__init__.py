"""The round trip with an LMS: its download in, its own grade sheet and feedback out."""
