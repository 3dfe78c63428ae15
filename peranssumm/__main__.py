from peranssumm.cli import main

main()
