import hashlib
import unicodedata

import pytest
from PIL import Image

from rezhorde.authoring.game_file import GameFileError, Sources, load_game
from rezhorde.authoring.packages import load_package
from rezhorde.authoring.watching import WatchedGame
from rezhorde.protocol import limits
from rezhorde.server.package import BrokenSave
from tests.support.art import write_export, write_picture, write_sound
from tests.support.boxes import write_package
from tests.support.live import write_game

HERO = '[player.look]\nimage = "hero.json"\n'
GRID = '[player.look]\nimage = "hero.png"\nframe = [16, 16]\n'


def sheet_of(folder, game):
    return load_game(write_package(folder, game)).player.look.sheet


def columns(sheet):
    return {name: [cut.x // 16 for cut in cuts] for name, cuts in sheet.animations.items()}


def mistake_in(folder, game):
    with pytest.raises(GameFileError) as caught:
        load_game(write_package(folder, game))
    return str(caught.value)


def warnings_of(folder, game):
    sources = Sources()
    load_game(write_package(folder, game), sources)
    return "\n".join(sources.warnings)


def test_every_place_that_names_a_file_publishes_it_under_its_hash_and_nothing_else_is(tmp_path):
    looks = ["player.look", "kinds.zombie.look", "pickups.medkit.look", "props.door.look", "effects.boom.look"]
    looks += ["gun.projectile.look", "kinds.mummy.projectile.look"]
    owners = ["gun", "kinds.zombie", "pickups.medkit", "props.door", "effects.boom"]
    files = [write_picture(tmp_path / f"art/{look}.png", number + 1) for number, look in enumerate(looks)]
    files += [write_sound(tmp_path / f"art/{owner}.wav", number + 1) for number, owner in enumerate(owners)]
    write_picture(tmp_path / "art/unused.png", 99)
    lines = [f'{look}.image = "art/{look}.png"' for look in looks]
    lines += [f'{owner}.sound = "art/{owner}.wav"' for owner in owners]
    lines += ["gun.projectile.speed_mps = 5", "kinds.mummy.projectile.speed_mps = 5"]
    package = load_package(write_package(tmp_path, "\n".join(lines)))
    paths = {file: f"/art/{hashlib.sha256(file.read_bytes()).hexdigest()[:32]}{file.suffix}" for file in files}
    assert package.game.art == {f"art/{file.name}": path for file, path in paths.items()}
    assert package.art == {path: file.read_bytes() for file, path in paths.items()}


def test_a_grid_is_counted_row_by_row(tmp_path):
    write_picture(tmp_path / "hero.png", 48, 32)
    sheet = sheet_of(tmp_path, GRID + "fps = 4\nanimations = { Walk = [2, 3], die = [5] }")
    assert [(cut.x, cut.y, cut.w, cut.h, cut.seconds) for cut in sheet.animations["walk"]] == [
        (32, 0, 16, 16, 0.25),
        (0, 16, 16, 16, 0.25),
    ]
    assert columns(sheet) == {"idle": [2], "walk": [2, 0], "die": [2]}


def test_without_animations_all_frames_are_idle(tmp_path):
    write_picture(tmp_path / "hero.png", 48, 16)
    assert columns(sheet_of(tmp_path, GRID)) == {"idle": [0, 1, 2]}
    whole = sheet_of(tmp_path, 'player.look.image = "hero.png"')
    assert (whole.width, whole.height, columns(whole)) == (48, 16, {"idle": [0]})


@pytest.mark.parametrize(("name", "idle"), [("walk_right", [1]), ("die", [1]), ("spin", [1, 2])])
def test_an_only_animation_is_idle_unless_the_page_has_a_use_for_it(tmp_path, name, idle):
    write_picture(tmp_path / "hero.png", 48, 16)
    assert columns(sheet_of(tmp_path, GRID + f"animations.{name} = [1, 2]"))["idle"] == idle


def test_a_tag_may_serve_two_animations(tmp_path):
    write_export(tmp_path / "hero.json", tags=[("Walk", 1, 2, "forward")])
    assert columns(sheet_of(tmp_path, HERO + 'tags.strike = "Walk"')) == {"idle": [1], "walk": [1, 2], "strike": [1, 2]}


@pytest.mark.parametrize("ending", ["png", "webp"])
def test_a_picture_with_broken_camera_notes_is_still_good(tmp_path, ending):
    write_picture(tmp_path / f"hero.{ending}", 40, 20, exif=b"Exif\0\0II*")
    assert sheet_of(tmp_path, f'player.look.image = "hero.{ending}"').width == 40


def test_clients_are_not_told_of_the_hosts_other_folders(tmp_path):
    picture, folder = write_picture(tmp_path / "alice/Downloads/hero.png"), tmp_path / "games/mine"
    folder.mkdir(parents=True)
    for written in (picture.as_posix(), "../../alice/Downloads/hero.png"):
        game = load_game(write_package(folder, f'player.look.image = "{written}"'))
        assert game.player.look.image.endswith(":hero.png") and "alice" not in game.model_dump_json()


@pytest.mark.parametrize("layout", ["hash", "array"])
def test_aseprites_tags_are_animations_in_their_own_directions(tmp_path, layout):
    tags = [("Idle", 0, 1, "forward"), ("Walk Up", 0, 3, "pingpong"), ("die", 2, 3, "reverse")]
    write_export(tmp_path / "hero.json", 12, [*tags, ("Shoot", 9, 11, "pingpong_reverse")], layout)
    game = load_game(write_package(tmp_path, HERO + 'tags = { strike = "shoot" }'))
    sheet = game.player.look.sheet
    assert columns(sheet) == {"idle": [0, 1], "walk_up": [0, 1, 2, 3, 2, 1], "die": [3, 2], "strike": [11, 10, 9, 10]}
    assert [cut.seconds for cut in sheet.animations["die"]] == [0.4, 0.3]
    assert game.player.look.image == "hero.png" and list(game.art) == ["hero.png"]


def test_a_trimmed_frame_keeps_its_place(tmp_path):
    trimmed = {"frame": {"x": 1, "y": 2, "w": 5, "h": 6}, "spriteSourceSize": {"x": 7, "y": 8, "w": 5, "h": 6}}
    write_export(tmp_path / "hero.json", 1, **trimmed)
    sheet = sheet_of(tmp_path, HERO)
    (cut,) = sheet.animations["idle"]
    assert (sheet.width, cut.x, cut.y, cut.w, cut.h, cut.left, cut.top) == (16, 1, 2, 5, 6, 7, 8)


@pytest.mark.parametrize("written", ["C:\\Users\\ann\\Desktop\\hero.png", "/Users/ann/hero.png"])
def test_an_export_that_names_the_artists_own_folder_finds_its_picture_beside_it(tmp_path, written):
    write_export(tmp_path / "hero.json", image=written)
    assert columns(sheet_of(tmp_path, HERO)) == {"idle": [0, 1, 2, 3]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_may_have_been_saved_again_by_an_editor(tmp_path, encoding):
    path = write_export(tmp_path / "hero.json")
    path.write_text(path.read_text(), encoding=encoding)
    assert sheet_of(tmp_path, HERO).width == 16


def test_names_work_as_windows_and_macos_write_them(tmp_path):
    write_picture(tmp_path / "my art" / unicodedata.normalize("NFD", "bête.png"))
    game = load_game(write_package(tmp_path, "player.look.image = '.\\my art\\bête.png'"))
    assert list(game.art) == [game.player.look.image] == ["my art/bête.png"]


def test_a_files_content_decides_its_format_and_a_photo_is_measured_upright(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    write_picture(tmp_path / "hero.png", 40, 20, format="JPEG", exif=turned)
    game = load_game(write_package(tmp_path, 'player.look.image = "hero.png"'))
    assert game.art["hero.png"].endswith(".jpg")
    assert (game.player.look.sheet.width, game.player.look.sheet.height) == (20, 40)


def test_a_name_is_relative_to_the_file_that_has_it_and_a_new_image_starts_afresh(tmp_path):
    base, own = tmp_path / "base", tmp_path / "own"
    write_picture(base / "hero.png", 32), write_picture(base / "a.png", 64), write_picture(own / "b.png", 48)
    write_sound(base / "bang.wav")
    look = '{ image = "a.png", frame = [16, 16], color = "#112233" }'
    write_package(base, f'gun.sound = "bang.wav"\nkinds.zombie.look = {look}\nkinds.mummy.look = {look}\n{GRID}')
    changes = 'gun.sound = ""\nplayer.look.fps = 2\nkinds.zombie.look.image = "b.png"\nkinds.mummy.look.image = ""'
    game = load_game(write_game(own, f'extends = "../base"\n{changes}'))
    assert set(game.art) == {"../base/hero.png", "b.png"}
    assert [cut.seconds for cut in game.player.look.sheet.animations["idle"]] == [0.5, 0.5]
    assert (game.kinds["zombie"].look.sheet.width, game.kinds["zombie"].look.color) == (48, "#112233")
    assert game.gun.sound is game.kinds["mummy"].look.image is game.kinds["mummy"].look.sheet is None


def test_a_data_table_is_passed_on_unread(tmp_path):
    data = {"look": {"image": "nowhere.png", "sheet": 1}, "sound": "res://groan.ogg"}
    written = '{ look = { image = "nowhere.png", sheet = 1 }, sound = "res://groan.ogg" }'
    game = load_game(write_package(tmp_path, f"kinds.zombie.data = {written}\ngun.data = {written}"))
    assert game.kinds["zombie"].data == game.gun.data == data and not game.art


@pytest.mark.parametrize(
    ("game", "said"),
    [
        ('player.look.image = "art/hero.png"', "player.look: art/hero.png is missing"),
        ('player.look.image = "heor.png"', "heor.png is missing; did you mean 'hero.png'"),
        ('player.look.image = "Hero.PNG"', "differs in letter case from what is on the disk: write 'hero.png'"),
        ('gun.sound = "SOUNDS/bang.wav"', "gun.sound: SOUNDS/bang.wav differs in letter case"),
        ('player.look.image = "sounds"', "sounds is not a file"),
        ('player.look.image = "/"', "/ is not a file"),
        ('gun.sound = "cut.mp3"', "cut.mp3 holds no sound, or is cut short"),
        ('player.look.image = "a\\u0000.png"', "is not a file name"),
        ('player.look.image = "logo.svg"', "logo.svg is an SVG, a format that is not supported"),
        ('player.look.image = "logo.png"', "logo.png is not a picture of a supported format; save it as PNG"),
        ('gun.sound = "bang.wav"', "bang.wav is missing; did you mean 'sounds/bang.wav'"),
        (HERO + 'tags.Run = "walk"', 'the animation comes first, as in walk = "run"'),
        ('player.look.image = "scan.tiff"', "scan.tiff is not a picture of a supported format"),
        ('player.look.image = "sounds/bang.wav"', "is not a picture"),
        ('player.look.image = "hero.aseprite"', "is Aseprite's own file"),
        ('player.look.image = "cut.png"', "cut.png is damaged or cut short"),
        ('player.look.image = "wide.png"', "wide.png is 8193 x 1, and a side may have 8192 pixels"),
        ('player.look.image = "hero.png"\ngun.sound = "hero.png"', "hero.png is not a sound that browsers play"),
        (GRID + "animations.walk = [3, 4]", "hero.png has frames 0 to 3, and walk names frame 4"),
        (GRID.replace("16, 16", "16, 17"), "hero.png is 64 x 16, which is smaller than one frame of 16 x 17"),
        (GRID.replace("16, 16", "1, 1"), "has 1024 frames, and an animation may have 256"),
        (GRID + 'tags.walk = "Run"', "`tags` is for Aseprite's JSON export"),
        (HERO + 'tags.walk = "Rnu"', "hero.json has no tag 'Rnu'"),
        (HERO + "frame = [16, 16]", "gives its own frames"),
        (GRID + "sheet = {}", "player.look.sheet: is worked out"),
        ('art = { "a.png" = "/art/a.png" }', "art: is worked out"),
        ('gun.blast = { radius_m = 1, damage = 1, effect = "bom" }\neffects.boom = {}', "did you mean 'boom'"),
        ('effects.boom.image = "hero.png"', "it belongs under [effects.boom.look]"),
    ],
)
def test_a_mistake_is_named(tmp_path, game, said):
    write_export(tmp_path / "hero.json", tags=[("Run", 0, 3, "forward")])
    write_sound(tmp_path / "sounds/bang.wav")
    write_picture(tmp_path / "scan.tiff"), write_picture(tmp_path / "wide.png", limits.PICTURE_SIDE_PX + 1, 1)
    (tmp_path / "cut.png").write_bytes((tmp_path / "hero.png").read_bytes()[:60])
    (tmp_path / "cut.mp3").write_bytes(b"ID3")
    (tmp_path / "logo.png").write_text('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>')
    assert said in mistake_in(tmp_path, game)


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ({"rotated": True}, "has rotated frames"),
        ({"frame": {"x": 60, "y": 0, "w": 16, "h": 16}}, "frame 0 lies beyond hero.png, which is 64 x 16"),
        ({"frame": None}, "is not a sprite sheet as Aseprite exports it: frames.0.frame"),
        ({"tags": [("walk", 2, 4, "forward")]}, "has frames 0 to 3, and walk names frame 4"),
        ({"image": "gone.png"}, "gone.png is missing"),
    ],
)
def test_a_mistake_in_an_export_is_named(tmp_path, flaw, said):
    write_export(tmp_path / "hero.json", **flaw)
    assert said in mistake_in(tmp_path, HERO)


@pytest.mark.parametrize(
    ("limit", "most", "said"),
    [
        ("ART_FILE_BYTES", 10, "a.png is larger than"),
        ("ART_FILES", 1, "b.png is one too many"),
        ("ART_BYTES", 120, "b.png takes the game's pictures and sounds past"),
        ("ART_PIXELS", 511, "b.png takes the game's pictures past 511 pixels"),
        ("SOUND_S", 1, "c.wav takes the game's sounds past 1 s"),
        ("SPRITE_FRAMES", 1, "its sprites have 2 frames, and the limit is 1"),
    ],
)
def test_each_limit_holds(tmp_path, monkeypatch, limit, most, said):
    write_picture(tmp_path / "a.png"), write_picture(tmp_path / "b.png", color="blue")
    monkeypatch.setattr(limits, limit, most)
    write_sound(tmp_path / "c.wav", 1.1)
    game = 'player.look.image = "a.png"\nkinds.zombie.look.image = "b.png"\neffects.boom.sound = "c.wav"'
    assert said in mistake_in(tmp_path, game)


@pytest.mark.parametrize(
    ("game", "said"),
    [
        (GRID + "animations.wlak = [0]", "never plays an animation called 'wlak'; did you mean 'walk'?"),
        (GRID.replace("16, 16", "15, 16"), "hero.png is 64 x 16, which frames of 15 x 16 do not fill"),
        (GRID.replace("player", "effects.boom") + "animations = { flash = [0], smoke = [1] }", "called 'flash'"),
        (GRID + "animations = { walk_up = [0], wlak_down = [1] }", "did you mean 'walk_down'?"),
        (GRID + "animations = { idle = [0], run = [1] }", "'run'. It plays idle, walk, strike, die, which may end in"),
        ('player.look.image = "hero.png"', "if it holds 4 frames, write frame = [16, 16]"),
        (HERO, "hero.json has no tags, so all its frames play as `idle`"),
        ("player.look.frame = [16, 16]", "has no `image`, so `frame` does nothing"),
        ('player.look.image = "hero.gif"', "only its first frame is drawn"),
    ],
)
def test_what_would_surprise_is_warned_of(tmp_path, game, said):
    write_export(tmp_path / "hero.json")
    write_picture(tmp_path / "hero.gif", save_all=True, append_images=[Image.new("RGB", (16, 16), "blue")])
    assert said in warnings_of(tmp_path, game)
    assert not warnings_of(tmp_path, GRID + "animations = { walk_up = [0], die = [1] }")


async def test_a_watched_game_follows_a_picture_that_is_saved_lost_and_put_back(tmp_path):
    picture, sources = write_export(tmp_path / "hero.json").with_suffix(".png"), Sources()
    path = write_package(tmp_path, HERO)
    first = load_package(path, sources=sources)
    watched = WatchedGame(str(path), first, sources.files, None, None)

    async def saved():
        assert watched.is_saved() or watched.is_saved()
        return await watched.load()

    picture.unlink()
    assert isinstance(await saved(), BrokenSave)
    write_picture(picture, 64, 16, "blue")
    assert (await saved()).game.art["hero.png"] not in first.art
