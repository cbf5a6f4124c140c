"""The kit as one web page: an editor beside the handout, with the engine running in Pyodide."""
