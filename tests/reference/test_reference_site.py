"""A part of the site, as files and in Chromium."""

import os
import re
import shutil
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest
import sample_tables
from playwright.sync_api import sync_playwright
from support import require_tool

import isa_db
from isa_db.store.write import add_source

GPUS = ("--gpu", "gfx1100", "--gpu", "gfx1201")
NAMES = "s_barrier", "v_clz_i32_u32", "v_add_f32", "global_load_b32", "v_wmma_f32_16x16x16_f16"
HOSTILE = '<script>alert("x")</script>', "../../../escape", "a::b", "x" * 400
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def site(isadb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    result = isadb("site", folder, *GPUS, *(word for name in NAMES for word in ("--name", name)))
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    program, is_root = require_tool("chromium"), hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=not is_root, args=QUIET.split())


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(site, tab):
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))

    def go(address):
        tab.goto(f"{site.as_uri()}/{address}")
        return tab

    yield go
    assert faults == []


def results(page):
    return page.locator("#results a").all_inner_texts()


def test_every_link_leads_to_a_file_of_the_site(site):
    links = {
        (file.parent / unquote(urlsplit(unescape(link)).path)).resolve()
        for file in site.rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"]+)"', file.read_text(encoding="utf-8"))
        if not link.startswith(("#", "data:"))
    }
    assert links == {file.resolve() for file in site.rglob("*.*") if not file.name.startswith(".")}


def test_the_search_follows_the_typing_and_stays_in_the_address(visit):
    page = visit("index.html")
    assert sorted(results(page)) == sorted(NAMES)
    page.keyboard.type("leading zeros")
    assert results(page) == ["v_clz_i32_u32"]
    page.reload()
    assert (results(page), page.input_value("[name=q]")) == (["v_clz_i32_u32"], "leading zeros")
    page.keyboard.press("Enter")
    page.wait_for_url("**/v_clz_i32_u32.html")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=barrier&gpu=gfx1100", ["s_barrier"]),
        ("q=s_barrier&gpu=gfx1201", []),
        ("format=VOP2", ["v_add_f32"]),
        ("type=f16", ["v_wmma_f32_16x16x16_f16"]),
        ("flag=MayLoad&gpu=gfx1201", ["global_load_b32"]),
        ("q=global_load_dword", ["global_load_b32"]),
        ("q=v_add_f32_e64_dpp", ["v_add_f32"]),
        ("q=global_load_b32+v1,+v[2:3],+off", ["global_load_b32"]),
        ("q=s_barrier_wait", []),
        ("q=v_clz_i32_u32+v0", ["v_clz_i32_u32"]),
        ("q=v_*_f16", ["v_wmma_f32_16x16x16_f16"]),
    ],
)
def test_the_filters(visit, query, expected):
    assert results(visit(f"index.html?{query}")) == expected


def test_ptx_is_searched_as_it_is_written_and_the_closest_name_comes_first(isadb, tab, tmp_path):
    names = "ld", "ldu.global.b32", "add", "add.rn", "add.rm.ftz.f32", "add.rn.f32"
    isadb("site", tmp_path, "--gpu", "sm_80", *(word for name in names for word in ("--name", name)))
    for query, expected in ("ld.global.f32", ["ld"]), ("add.rn.ftz.f32", ["add.rn", "add"]):
        tab.goto(f"{tmp_path.as_uri()}/index.html?q={query}")
        assert results(tab) == expected
    tab.fill("[name=q]", "f32 add")
    assert results(tab)[:2] == ["add.rn.f32", "add.rm.ftz.f32"]


def test_the_switch_shows_one_gpu(visit):
    page = visit("amdgpu/instructions/global_load_b32.html?gpu=gfx1100")
    text = page.inner_text("main")
    assert "s_waitcnt vmcnt(0)" in text
    assert "s_wait_loadcnt" not in text
    page.select_option("#switch select", "gfx1201")
    assert "s_wait_loadcnt 0" in page.inner_text("main")
    assert "vmcnt" not in page.inner_text("main")
    assert page.url.endswith("?gpu=gfx1201")


def test_a_gpu_that_lacks_it_gets_the_replacement(visit):
    text = visit("amdgpu/instructions/s_barrier.html?gpu=gfx1201").inner_text("main")
    assert "This GPU has no s_barrier" in text
    assert "s_barrier_signal -1" in text
    assert "s_barrier_signal" not in visit("amdgpu/instructions/s_barrier.html").inner_text("main")


def test_pointing_at_an_element_gives_its_register_and_lane(visit):
    page = visit("amdgpu/instructions/v_wmma_f32_16x16x16_f16.html?gpu=gfx1201")
    figure = page.locator("figure:visible", has_text=re.compile(r"D \(f32\), wave32"))
    figure.locator("tr").nth(1 + 11).locator("td").nth(3).hover()
    assert figure.locator("output").inner_text().endswith("[11][3]: register 3, lane 19, bits 31:0")
    figure.locator(".scroll").press("ArrowRight")
    assert "[11][4]: register 3, lane 20" in figure.locator("output").inner_text()


@pytest.mark.parametrize(
    "address",
    [
        "index.html",
        "amdgpu/gpus/gfx1201.html",
        "amdgpu/classes.html",
        "amdgpu/instructions/v_wmma_f32_16x16x16_f16.html",
    ],
)
def test_a_page_fits_a_phone_and_turns_dark(visit, address):
    page = visit(address)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    brightness = {}
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        brightness[scheme] = max(map(int, re.findall(r"\d+", colour)))
    assert brightness["dark"] < 64 < 192 < brightness["light"]


def test_without_scripts_a_page_has_what_show_has_on_each_gpu(browser, site):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / "index.html").as_uri())
    assert sorted(results(page)) == sorted(NAMES)
    page.goto((site / "amdgpu/instructions/v_add_f32.html").as_uri())
    text = page.inner_text("main")
    with isa_db.open_database() as database:
        for gpu in GPUS[1::2]:
            shown = database.look_up("v_add_f32", gpu).page()
            expected = [shown.explanation.summary.text, shown.explanation.formula.text, shown.usage.example]
            expected += [form.syntax for form in shown.usage.forms] + [each.rule for each in shown.explanation.hazards]
            assert [each for each in expected if each not in text] == []


def test_the_page_of_a_gpu(site):
    text = re.sub(r"<[^>]+>", " ", (site / "amdgpu/gpus/gfx1201.html").read_text(encoding="utf-8"))
    for expected in "RX 9070 XT", r"changed from +gfx11", "s_barrier_wait -1", r"\b3 +v_add_f32", "flat_offset_bits":
        assert re.search(expected, text), expected


@pytest.fixture(scope="module")
def hostile_db(sample_db, tmp_path_factory):
    file = shutil.copy(sample_db, tmp_path_factory.mktemp("hostile"))
    tables = sample_tables.nvptx()
    tables.records += [tables.records[0]._replace(name=f"R{n}", mnemonic=name) for n, name in enumerate(HOSTILE)]
    add_source(file, "mine", [tables])
    return file


@pytest.fixture
def write(isadb, hostile_db):
    return lambda folder, *more: isadb("site", folder, "--db", hostile_db, "--source", "mine", *more)


def test_imported_names_stay_text_and_inside_the_folder(write, tab, tmp_path):
    assert write(tmp_path / "a/b/c/site").exit_code == 0
    assert all("site" in file.parts and ":" not in file.name for file in tmp_path.rglob("*.html"))
    for name in HOSTILE:
        tab.goto((tmp_path / "a/b/c/site/index.html").as_uri())
        tab.get_by_role("link", name=name).click()
        assert tab.inner_text("h1") == name


def test_a_foreign_folder_is_left_alone(write, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = write(tmp_path)
    assert (result.exit_code, "isadb did not write it" in result.stderr) == (1, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_second_run_replaces_its_own_files_and_keeps_others(write, tmp_path):
    write(tmp_path)
    (tmp_path / "CNAME").write_text("mine")
    assert write(tmp_path, "--name", "add*").exit_code == 0
    assert [file.name for file in (tmp_path / "nvptx/instructions").iterdir()] == ["add.s32.html"]
    assert (tmp_path / "CNAME").read_text() == "mine"
    assert "no mnemonic matches" in write(tmp_path, "--name", "nothing").stderr
