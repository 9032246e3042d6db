from worklog.core.disk_answers import remembering
from worklog.core.files import real_path


def test_an_answer_lasts_only_where_its_block_is_open(tmp_path):
    link, answers = tmp_path / "link", {}
    link.symlink_to("first")
    with remembering(answers):
        assert real_path(str(link)) == str(tmp_path / "first")
        link.unlink()
        link.symlink_to("second")
        assert real_path(str(link)) == str(tmp_path / "first")
    assert real_path(str(link)) == str(tmp_path / "second")
    with remembering({}):
        assert real_path(str(link)) == str(tmp_path / "second")
    with remembering(answers):
        assert real_path(str(link)) == str(tmp_path / "first")
