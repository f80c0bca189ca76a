"""The public calls, a module to each subject. Import them from `delphi`."""
