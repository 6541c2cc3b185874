import socket

from modeltradeoff.cli import main


def test_explore_on_a_port_in_use_exits_with_a_message(results, capsys):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert main(["explore", str(results), "--port", str(port), "--no-browser"]) == 2
    assert f"cannot listen on port {port}" in capsys.readouterr().err


def test_explore_on_a_directory_without_results_exits_with_a_message(tmp_path, capsys):
    assert main(["explore", str(tmp_path), "--port", "0", "--no-browser"]) == 2
    assert "holds no finished comparison" in capsys.readouterr().err


def test_explore_with_an_invalid_margin_exits_with_a_message(results, capsys):
    arguments = ["explore", str(results / "loans"), "--port", "0", "--no-browser", "--margin", "7"]
    assert main(arguments) == 2
    assert "margin must be in [0, 1)" in capsys.readouterr().err
