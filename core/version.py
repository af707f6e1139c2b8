"""The version. It is not read from the package's metadata, which a bundle does not install."""

VERSION = "0.1.0"
