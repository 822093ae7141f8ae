"""Tables, files and pages made from records, forecasts and scores."""
