from roomshape.cli import main

main()
