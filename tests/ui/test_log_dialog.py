from probe_studio import Scene
from tests.support.building import line


def test_one_of_a_logs_characters_is_chosen_in_the_dialog(user, tmp_path):
    rows = (f"Enemy,{9 - n / 16},0,1\nPlayer,{n / 16},0,1\n" for n in range(20))
    (path := tmp_path / "run.csv").write_text("name,x,y,grounded\n" + "".join(rows))
    user.show(Scene([line("floor", (-20, 0), (20, 0))]))

    def choose(dialog):
        assert (dialog.character.currentText(), "2 characters" in dialog.status.text()) == ("Player", True)
        dialog.character.setCurrentText("Enemy")
        dialog.accept()

    with user.answering(path, choose):
        user.keys("Ctrl+G")
    assert user.bench.playback.frames["position"][:, 0].tolist() == [9 - n / 16 for n in range(20)]
