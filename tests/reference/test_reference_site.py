"""A part of the site, as files and in Chromium and Firefox."""

import os
import random
import re
import shutil
from html import unescape
from urllib.parse import unquote, urlencode, urlsplit

import pytest
import sample_tables
from playwright.sync_api import sync_playwright
from support import require_tool

from isa_db.errors import IsadbError
from isa_db.store.write import add_source

GPUS = "gfx942", "gfx950", "RDNA3", "RDNA4", "sm_80", "sm_90a"
WMMA, SPARSE, NARROW = "v_wmma_f32_16x16x16_f16", "v_smfmac_f32_16x16x32_f16", "v_mfma_f32_16x16x128_f8f6f4"
MNEMONICS = [
    *("s_barrier", "s_barrier_wait", "s_waitcnt", "s_nop", "s_sendmsg", "v_clz_i32_u32", "v_ffbh_u32", "v_mov_b32"),
    *("v_add_f32", "v_add_f16", "v_dual_add_f32", "v_dual_and_b32", "v_dot4_i32_iu8", "v_permlane64_b32"),
    *("global_load_b32", "global_load_dword", "buffer_load_b64", "buffer_load_dwordx2"),
    *("ds_swizzle_b32", "ds_bpermute_b32", "ds_read_b64_tr_b16", WMMA, SPARSE, NARROW),
]
PTX = "ld", "ld.global.nc", "ret", "lop3", "wgmma.mma_async", "add", "add.rn.f32", "add.rm.ftz.f32", "cvt"
TERMS = "buffer", "mode", "sc0", "row_ror"
HOSTILE = '<script>alert("x")</script>', "../../../escape", "a::b", "x" * 400
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
QUIET += " --disable-component-update --disable-sync"
RELOADING = {"browser.sessionhistory.max_total_viewers": 0}  # After Back, Playwright waits for the page to load again.

# Playwright can neither change Firefox's colour scheme nor turn its scripts off.
in_chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@pytest.fixture(scope="module")
def site(isadb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    names = (f"--name={name}" for name in (*MNEMONICS, *PTX, *TERMS))
    result = isadb("site", folder, *(f"--gpu={gpu}" for gpu in GPUS), *names)
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    program, is_root = require_tool(request.param), hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=program, chromium_sandbox=not is_root, args=QUIET.split())
        else:  # This channel drives an ordinary Firefox, where the default needs Playwright's own build.
            yield playwright.firefox.launch(
                executable_path=program, channel="moz-firefox", firefox_user_prefs=RELOADING
            )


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


def text_of(page):
    return " ".join(page.inner_text("main").split())


def instruction(name, gpu=None):
    return f"amdgpu/instructions/{name}.html{f'?gpu={gpu}' if gpu else ''}"


def rows_at(page, settings):
    """The names and summaries that the front page lists for each address, without loading it again."""
    script = """queries => queries.map(query => {
        history.replaceState(null, "", "?" + query);
        dispatchEvent(new Event("popstate"));
        return all("#results li").map(row => [row.firstChild.textContent, row.querySelector(".about").textContent]);
    })"""
    return [dict(rows) for rows in page.evaluate(script, list(map(urlencode, settings)))]


def choices(page, name):
    return page.eval_on_selector_all(f"[name={name}] option", "options => options.slice(1).map(each => each.value)")


def test_every_link_leads_to_a_file_of_the_site(site):
    links = {
        (file.parent / unquote(urlsplit(unescape(link)).path)).resolve()
        for file in site.rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"]+)"', file.read_text(encoding="utf-8"))
        if not link.startswith(("#", "data:"))
    }
    assert links == {file.resolve() for file in site.rglob("*.*") if not file.name.startswith(".")}


def test_the_search_follows_the_typing_and_stays_in_the_address(visit):
    page = visit("index.html?gpu=gfx1100")
    page.keyboard.type("leading zeros")
    assert results(page) == ["v_clz_i32_u32"]
    page.reload()
    assert (results(page), page.input_value("[name=q]")) == (["v_clz_i32_u32"], "leading zeros")
    page.keyboard.press("Enter")
    page.wait_for_url("**/v_clz_i32_u32.html?gpu=gfx1100")


def test_each_row_has_the_summary_that_query_gives_on_its_gpu(visit, db):
    gpus = "gfx942", "gfx950", "gfx1100", "gfx1102", "gfx1201"
    for gpu, rows in zip(gpus, rows_at(visit("index.html"), [{"gpu": gpu} for gpu in gpus]), strict=True):
        answer = db.ask(None, {"gpu": gpu}, by_mnemonic=True)
        assert rows == {name: summary for name, summary in answer.rows("mnemonic", "summary") if name in MNEMONICS}


def test_the_filters_find_what_query_finds(visit, db):
    """Filters that each find something are put together, since two may hold for different records of a mnemonic."""
    page, chance = visit("index.html"), random.Random(1)
    gpus = ["gfx942", "MI355X", "gfx1100", "RDNA3", "gfx1201"]
    singles = [(name, value) for name in ("kind", "type", "format", "operand", "flag") for value in choices(page, name)]
    finding = dict(zip(singles, rows_at(page, [dict([each]) for each in singles]), strict=True))
    cases = [{"gpu": "gfx1100", "format": "VOP2", "flag": "FPClamp"}, {"gpu": "gfx1201", "format": "MUBUF"}]
    for mnemonic in MNEMONICS:
        own = chance.sample([each for each in singles if mnemonic in finding[each]], chance.choice([1, 2, 2, 3]))
        cases.append({"gpu": chance.choice(gpus), **dict(own)})
    cases += [dict([each]) for each in chance.sample(singles, 8)]
    cases += [{"gpu": gpu, "q": opcode} for gpu in gpus[::2] for opcode in ("0x3", "0x103", "0x14")]
    fields = {"format": "encoding", "q": "opcode"}
    found = rows_at(page, cases)
    for case, rows in zip(cases, found, strict=True):
        filters = {fields.get(name, name): value for name, value in case.items()}
        names = {name for (name,) in db.ask(None, filters, by_mnemonic=True).rows("mnemonic")}
        assert rows.keys() == names.intersection(MNEMONICS), case
    assert (found[0], list(found[1])) == ({}, ["buffer_load_b64"])
    assert sum(map(bool, found)) > len(cases) / 2


def test_the_plain_kinds_lead_the_filters_and_an_unknown_value_is_named(visit):
    page = visit("index.html?format=VOP9")
    assert page.eval_on_selector_all("#search select", "menus => menus.map(each => each.name)")[::4] == ["kind", "flag"]
    assert (results(page), 'has the format "VOP9"' in text_of(page)) == ([], True)


@pytest.mark.parametrize(
    ("typed", "gpu", "expected"),
    [
        (".LBB0_1: s_nop 0", "", "s_nop"),
        ("s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "", "s_sendmsg"),
        ("\tV_ADD_F32_e64_dpp v0, v1, v2 row_ror:1 ; s_waitcnt", "", "v_add_f32"),
        ("s_nop 0 // 000000001204: BF800000", "", "s_nop"),
        ("global_load_dword v1, v[2:3], off", "gfx1100", "global_load_b32"),
        ("global_load_dword v1, v[2:3], off", "gfx942", "global_load_dword"),
        ("global_load_b32", "gfx942", "global_load_b32"),
        ("v_*_f16", "gfx1100", "v_add_f16"),
        ("matrix", "gfx1100", WMMA),
        ("VOP3 0x103", "gfx1100", "v_add_f32"),
        ("ret;", "", "ret"),
        ("@!%p1 ld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1];", "gfx942", "ld.global.nc"),
        ("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16", "", "wgmma.mma_async"),
        ("add", "gfx942", "v_add_f16"),
        ("AMD Instinct MI300X", "", "gfx942"),
        ("H100", "", "sm_90a"),
        ("num_records", "", "buffer"),
        ("HW_REG_MODE", "", "mode"),
        ("row_ror:3", "", "row_ror"),
        ("vsrc_b32", "", "VSrc_b32"),
        ("r = __builtin_amdgcn_sudot4(true, a, true, b, c, false);", "", "__builtin_amdgcn_sudot4"),
        ("call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %b)", "", "llvm.amdgcn.ds.bpermute"),
    ],
)
def test_what_a_search_finds_first(visit, typed, gpu, expected):
    page = visit(f"index.html?{urlencode({'q': typed, 'gpu': gpu})}")
    assert page.locator(".found a").first.inner_text() == expected


def test_ptx_has_the_instructions_that_llvm_lacks_and_says_so(visit):
    page = visit("nvptx/index.html?gpu=A100")
    assert results(page) == ["add", "cvt", "ld", "ld.global.nc", "lop3", "ret", "add.rm.ftz.f32", "add.rn.f32"]
    assert "only a part of PTX" in text_of(page)
    page.fill("[name=q]", "add.rn.f32 %f1, %f2, %f3;")
    assert results(page) == ["add.rn.f32", "add"]
    page = visit("nvptx/instructions/wgmma.mma_async.html?gpu=sm_80")
    assert "wgmma.mma_async is not on sm_80: it needs sm_90a" in text_of(page)
    assert "It has no record of this instruction" in text_of(page)


def test_a_page_of_ptx_has_the_forms_that_show_has(visit, db):
    for gpu in None, "sm_80", "sm_90a":
        shown = visit(f"nvptx/instructions/ld.html?gpu={gpu or ''}").locator(".ptx-form:visible > p:first-child")
        assert shown.all_inner_texts() == [form.syntax for form in db.look_up("ld", gpu).ptx.forms]


@pytest.mark.parametrize(
    ("target", "name", "gpu"),
    [
        ("amdgpu", "VSrc_b32", "RDNA3"),
        ("amdgpu", "VGPR_32", "gfx942"),
        ("nvptx", "B32", "sm_80"),
        ("nvptx", "sem", "H100"),
    ],
)
def test_an_operand_class_is_narrowed_to_a_gpu_as_query_does(visit, db, target, name, gpu):
    page = visit(f"{target}/classes/{name}.html?gpu={gpu}")
    records = [each.mnemonic for each in db.query(gpu=gpu, operand=name) if each.mnemonic in (*MNEMONICS, *PTX)]
    assert page.locator(".names a:visible").all_inner_texts() == sorted(set(records)) != []
    assert re.findall(r"\d+", page.inner_text("#uses").replace(",", ""))[:2] == [
        str(len(set(records))),
        str(len(records)),
    ]


def test_back_undoes_a_switch_of_gpu(visit):
    page = visit(instruction("global_load_b32", "gfx1100"))
    page.select_option("#switch select", "gfx1201")
    assert ("s_wait_loadcnt 0" in text_of(page), "vmcnt" in text_of(page)) == (True, False)
    page.get_by_role("link", name="Operands").click()
    for gpu, wait in ("gfx1201", "s_wait_loadcnt 0"), ("gfx1100", "s_waitcnt vmcnt(0)"):
        page.go_back()
        page.wait_for_url(f"**/global_load_b32.html?gpu={gpu}")
        page.get_by_text(wait).first.wait_for()
        assert page.input_value("#switch select") == gpu


def test_the_gpu_goes_along_every_link_of_its_target(visit):
    page = visit("index.html?q=v_mov_b32")
    page.select_option("#switch select", "MI300X")
    for name in "v_mov_b32", "VSrc_b32", "Operands", "Hardware", "buffer", "GPUs", "isadb":
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()
        assert (urlsplit(page.url).query, page.input_value("#switch select")) == ("gpu=MI300X", "MI300X"), name
    page.get_by_role("link", name="NVPTX").click()
    page.wait_for_url("**/nvptx/index.html")


def test_the_page_of_a_gpu_is_its_choice(visit):
    page = visit("amdgpu/gpus/gfx942.html?gpu=gfx1100")
    assert page.input_value("#switch select") == "gfx942"
    page.select_option("#switch select", "gfx1201")
    page.wait_for_url("**/gpus/gfx1201.html*")


@pytest.mark.parametrize(
    ("typed", "gpu"), [("MI300X", "gfx942"), ("GFX950", "gfx950"), ("gfx942:xnack-", "gfx942"), ("7900 xtx", "gfx1100")]
)
def test_a_gpu_is_named_as_on_the_command_line(visit, db, typed, gpu):
    page = visit(instruction("s_waitcnt", typed))
    assert gpu in page.locator("#switch option:checked").text_content()
    assert page.locator(".lead:visible").inner_text() == db.look_up("s_waitcnt", typed).page().explanation.summary.text


def test_a_gpu_that_the_site_lacks_is_not_taken_for_another(visit):
    page = visit(instruction("s_waitcnt", "GFX803"))
    assert 'no GPU called "GFX803"' in text_of(page)
    assert "Shown for gfx" in text_of(page)


def test_a_gpu_that_lacks_a_name_says_what_show_says_with_a_link(visit, db):
    page = visit(instruction("global_load_dword", "gfx1100"))
    assert "On gfx1100, global_load_dword assembles: it is an alias for global_load_b32" in text_of(page)
    page.locator(".absent:visible a").click()
    page.wait_for_url("**/global_load_b32.html?gpu=gfx1100")
    page.select_option("#switch select", "gfx942")
    assert "global_load_b32 is not on gfx942; there it is called global_load_dword" in text_of(page)
    with pytest.raises(IsadbError, match="on gfx942 it is called global_load_dword"):
        db.look_up("global_load_b32", "gfx942")


def test_a_replacement_has_links(visit):
    assert "s_barrier_signal" not in text_of(visit(instruction("s_barrier", "gfx942")))
    page = visit(instruction("s_barrier", "gfx1201"))
    assert "s_barrier is not on gfx1201" in text_of(page)
    page.locator(".replacement a:visible", has_text="s_barrier_wait").click()
    page.wait_for_url("**/s_barrier_wait.html?gpu=gfx1201")


def test_a_page_says_when_it_is_for_true16(visit):
    assert "This page is for wave32 true16 mode. In true16 mode" in text_of(visit(instruction("v_add_f16", "gfx1100")))
    assert "true16 mode" not in text_of(visit(instruction("v_add_f16", "gfx942")))


def test_a_page_leads_with_what_it_does_and_ends_with_llvm(visit):
    text = text_of(visit(instruction("buffer_load_dwordx2", "gfx942")))
    places = [
        text.index(each) for each in ("Loads 2 dwords", "Formula", "Wait", "Syntax", "Hazards", "Bits", "In LLVM")
    ]
    assert places == sorted(places)


def point_at(page, caption, row, column):
    figure = page.locator("figure:visible", has_text=re.compile(caption, re.DOTALL)).first
    page.mouse.move(0, 0)  # An earlier test may have left it at the very place.
    figure.locator("tr").nth(1 + row).locator("td").nth(column).hover()
    return figure


def test_pointing_at_an_element_gives_its_register_and_lane(visit):
    figure = point_at(visit(instruction(WMMA, "gfx1201")), "D: 16x16 f32.*wave32", 11, 3)
    assert figure.locator("output").inner_text() == "C[11][3] and D[11][3]: lane 19, register 3, bits 31:0"
    figure.locator(".scroll").press("ArrowRight")
    assert "D[11][4]: lane 20, register 3" in figure.locator("output").inner_text()


def test_sparse_elements_have_their_note(visit):
    figure = point_at(visit(instruction(SPARSE, "gfx942")), "two stored elements of four columns", 0, 5)
    assert figure.locator("output").inner_text().startswith("A[0][4-7]: lane 0, register 1")


def test_a_6_bit_element_lies_in_two_registers_and_the_numbers_of_rows_stay_in_sight(visit):
    figure = point_at(visit(instruction(NARROW, "gfx950")), "A: 16x128 fp6.*next register", 0, 5)
    assert figure.locator("output").inner_text().endswith("register 0, bits 31:30, then register 1, bits 3:0")
    box = figure.locator(".scroll")
    box.evaluate("box => { box.style.maxHeight = '100px'; box.scrollTo(900, 150) }")
    assert box.evaluate("box => [box.scrollLeft, box.scrollTop]") == [900, 150]
    row, column = box.locator("tr").nth(9).locator("th"), box.locator("th").nth(50)
    assert row.bounding_box()["x"] == pytest.approx(box.bounding_box()["x"], abs=2)
    assert column.bounding_box()["y"] == pytest.approx(box.bounding_box()["y"], abs=2)


@pytest.mark.parametrize(
    ("address", "gpu"),
    [("modifiers/row_ror", "gfx942"), ("instructions/ds_swizzle_b32", "gfx1100")],
)
def test_a_lane_map_is_that_of_layout(visit, db, address, gpu):
    drawn = visit(f"amdgpu/{address}.html?gpu={gpu}").locator(".lanes details:visible").first
    expected = db.lane_map(drawn.locator("summary code").inner_text(), gpu).lanes
    assert [tuple(map(int, cell.split())) for cell in drawn.locator("td").all_inner_texts()] == expected


def test_a_map_is_drawn_only_where_no_register_chooses_the_lanes(visit):
    assert visit(instruction("ds_read_b64_tr_b16", "gfx950")).locator(".lane-map td").count() == 64 * 4
    assert visit(instruction("ds_bpermute_b32", "gfx950")).locator(".lane-map").count() == 0


def test_descriptors_registers_and_modifiers_follow_the_gpu(visit):
    page = visit(instruction("buffer_load_dwordx2", "gfx942"))
    page.get_by_role("link", name="the page of buffer").click()
    assert ("num_records 95:64" in text_of(page), "oob_select" in text_of(page)) == (True, False)
    page.select_option("#switch select", "gfx1100")
    assert "oob_select 125:124" in text_of(page)
    assert "fp_denorm 7:4" in text_of(visit("amdgpu/structures/mode.html?gpu=gfx1201"))
    assert "Workgroup scope" in text_of(visit("amdgpu/modifiers/sc0.html?gpu=gfx942"))
    assert "knows no effect of sc0 on gfx1100" in text_of(visit("amdgpu/modifiers/sc0.html?gpu=gfx1100"))


def test_a_builtin_and_its_instruction_lead_to_each_other(visit):
    page = visit(instruction("v_dot4_i32_iu8", "gfx1100"))
    page.get_by_role("link", name="__builtin_amdgcn_sudot4").click()
    assert page.locator(".outcomes a:visible").all_inner_texts() == ["v_dot4_i32_iu8"]
    page.select_option("#switch select", "gfx942")
    assert "It does not compile for gfx942" in text_of(page)


on_each_kind_of_page = pytest.mark.parametrize(
    "address",
    [
        "index.html",
        "amdgpu/gpus/gfx1201.html",
        "amdgpu/classes.html",
        "amdgpu/structures/buffer.html",
        "nvptx/instructions/ld.html",
        "amdgpu/instructions/v_wmma_f32_16x16x16_f16.html",
    ],
)


@on_each_kind_of_page
def test_a_page_fits_a_phone(visit, address):
    page = visit(address)
    page.set_viewport_size({"width": 360, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1280, "height": 720})
    assert width <= 360


@in_chromium_only
@on_each_kind_of_page
def test_a_page_turns_dark(visit, address):
    page, brightness = visit(address), {}
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        brightness[scheme] = max(map(int, re.findall(r"\d+", colour)))
    assert brightness["dark"] < 64 < 192 < brightness["light"]


@in_chromium_only
def test_without_scripts_a_page_has_what_show_has_on_each_gpu(browser, site, db):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / "index.html").as_uri())
    assert sorted(page.locator("#every a").all_inner_texts()) == sorted(MNEMONICS)
    page.goto((site / "amdgpu/instructions/v_add_f32.html").as_uri())
    text = page.text_content("main")
    for gpu in "gfx942", "gfx1100", "gfx1201":
        shown = db.look_up("v_add_f32", gpu).page()
        expected = [shown.explanation.summary.text, shown.explanation.formula.text, shown.usage.example]
        expected += [form.syntax for form in shown.usage.forms] + [each.rule for each in shown.explanation.hazards]
        assert [each for each in expected if each not in text] == []


def test_the_page_of_a_gpu(site):
    text = re.sub(r"<[^>]+>", " ", (site / "amdgpu/gpus/gfx1201.html").read_text(encoding="utf-8"))
    for expected in "RX 9070 XT", r"changed from +gfx11", "s_barrier_wait +-1", r"\b3 +v_add_f32", "flat_offset_bits":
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
