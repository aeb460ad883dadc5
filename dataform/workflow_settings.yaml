# fxflow overrides these from its own settings each time it compiles the project.
defaultProject: your-project
defaultLocation: US
defaultDataset: commons
defaultAssertionDataset: landing
vars:
  landing: landing
  loadId: ""
  spreadsheetId: ""
