"""What any part may need: time, ranges, paths, files, errors, notices and ids. It knows no source or setting."""
