# Sources of the number parser.
