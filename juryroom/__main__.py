from juryroom.cli import main

main(prog_name="juryroom")
