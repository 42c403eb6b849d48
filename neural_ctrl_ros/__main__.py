from neural_ctrl_ros.cli.main import main

main()
