"""Whatever a page offers for an operand or a modifier assembles. The offers are read from the page's own words.

As a script, it tries every mnemonic of some GPUs: `python tests/reference/test_reference_offers.py gfx900 gfx1100`.
"""

import re
import sys

import pytest

import isa_db
from isa_db.isa.renames import repertoire_of
from isa_db.reference.finding import find_instruction
from isa_db.reference.page import Pages
from isa_db.reference.page.usage import DETAILED_FORMS
from isa_db.reference.viewpoint import Viewpoints

REGISTERS = re.compile(r"\b(\d+|an?) ([VAS])GPRs?( half)?(?: \(.l or .h\))?( from an even one| from a multiple of 4)?")
FIRST = {"": 41, " from an even one": 42, " from a multiple of 4": 44}  # as badly aligned as the page allows
NUMBER = r"-?(?:0x[0-9a-f]+|\d+)"
FIXED_SAMPLES = {
    r"an inline .*constant": ["1"],
    r"\ban? (\w+ )?literal": ["0x1234"],
    r"a \d+-bit number|a label": ["1"],
    r"\boff$": ["off"],
    r"dpp8:": ["dpp8:[0,1,2,3,4,5,6,7]"],
    r"quad_perm:": ["quad_perm:[0,1,2,3]"],
    r"neg:\[a": ["neg:[1,1,1]"],
    r"attr0": ["attr0.x", "attr32.w"],
    r"hwreg\(": ["hwreg(63, 31, 1)"],
    r"instid0": ["instid0(VALU_DEP_1) | instskip(SKIP_4)"],
    r"sendmsg\(|gpr_idx\(": ["1"],
}
# These tie an operand to another, so an offer can fail beside the other operands of the example.
JOINT_RULES = re.compile(
    r"call for|must be \d+ registers|even and the other odd|bank|lie apart|holds one literal|contradicts v\d+\.[lh]"
    r"|is scalar, so its op_sel"
)
MOST_VARIANTS = 18


def samples(name, text):
    """Texts that the offer promises, at the edges of its ranges."""
    found = [each for pattern, texts in FIXED_SAMPLES.items() if re.search(pattern, text) for each in texts]
    for count, bank, half, alignment in REGISTERS.findall(text):
        first, words = FIRST[alignment], int(count) if count.isdigit() else 1
        register = f"{bank.lower()}[{first}:{first + words - 1}]{'.h' if half else ''}"
        found.append(register)
    if modifiers := re.search(r"\(with (.*?)\)", text):
        spelt = {"neg": "-{}", "abs": "|{}|", "sext": "sext({})"}
        register = next(each for each in found if "[" in each)
        found += [spelt[each].format(register) for each in modifiers[1].split(" and ")]
    if found and "quad_perm" not in text:
        return found
    if bits := re.fullmatch(r"(\w+):\[([01|,]+)\]", text):
        entries = bits[2].split(",")
        chosen = [place for place, entry in enumerate(entries) if "1" in entry] or [None]
        return [f"{bits[1]}:[{','.join(str(int(n == place)) for n in range(len(entries)))}]" for place in chosen]
    ranges = re.findall(rf"(\w+:|\w+\(| in )({NUMBER})\.\.({NUMBER})", text)
    found += [f"{key.replace(' in ', '')}{end}{')' * key.endswith('(')}" for key, *ends in ranges for end in ends]
    return found if ranges and name != "dpp_ctrl" else found + listed_words(text)


def listed_words(text):
    """Of "dim:1D, 2D or 3D", "glc, slc" and "scope:SCOPE_CU|SE". A cache policy may need a word beside them."""
    needed, _, rest = text.rpartition(", which returns the old value")
    words, key = [needed] * bool(needed), ""
    for word in re.split(r", | or ", re.sub(r"^ \(and any of (.*)\)$", r"\1", rest)):
        if not word or re.search(r"\*|\.\.|\[|N$", word):
            continue
        start, *others = word.split("|")
        key = start[: start.index(":") + 1] if ":" in start else key if word[0].isupper() or word[0].isdigit() else ""
        stem = re.match(r".*:(?:[A-Z]+_)?|", start)[0]
        choices = [start if ":" in start else key + start, *(stem + each for each in others)]
        words += [f"{needed} {each}".strip() for each in choices]
    return words


def line_of(syntax, texts):
    name, _, operands = syntax.partition(" ")
    filled = re.sub(
        r" \[(\w+)\]|\w+",
        lambda word: f" {texts.get(word[1], '')}" if word[1] else texts.get(word[0], word[0]),
        f" {operands}",
    )
    return name + filled


def refusal(codec, lines):
    """None if one of the lines assembles without a warning, or fails only by a rule that joins operands."""
    causes = []
    for line in lines:
        try:
            causes += codec.assemble(line).warnings or [None]
        except isa_db.EncodeError as error:
            causes.append(None if JOINT_RULES.search(error.message) else f"{line}: {error.message}")
    return None if None in causes else causes[0]


def examples(codec, form):
    for record in form.records[:: -(-len(form.records) // MOST_VARIANTS)]:
        if example := codec.example(record):
            yield {operand.name: operand.text for operand in codec.decode(codec.encode(example)).operands}


def with_constants(base, offered):
    """The constant bus may have no room for an offer until the example's other SGPRs give way."""
    return base | {name: "1" for name, text in offered if "inline" in text and re.match(r"s\d", base.get(name, ""))}


def offers(usage, number, syntax):
    words = set(re.findall(r"\w+", syntax))
    for line in (*usage.operands, *usage.extended_operands):
        is_detailed = line in usage.extended_operands or not re.search("DPP|SDWA|NSA", usage.forms[number - 1].label)
        texts = [each.items[0] for each in line.takes if not each.forms or number in each.forms]
        for name in words.intersection(line.names) if is_detailed else ():
            yield from ((name, text) for text in (texts if line.takes else [name]))


def faults_of(gpu, mnemonics=None):
    """The number of samples tried, and those that failed."""
    tried, faults = 0, []
    with isa_db.open_database() as database:
        views = Viewpoints(database._catalog, gpu)
        for mnemonic in mnemonics or sorted(repertoire_of(views.catalog, views.gpu).mnemonics):
            found = find_instruction(views.catalog, mnemonic, views.gpu)
            view = views.choose(found.entries)
            usage = Pages(views.catalog, found).on(view).usage
            for number, form in enumerate(usage.forms[:DETAILED_FORMS], 1):
                bases = list(examples(view.codec, form))
                offered = list(offers(usage, number, form.syntax))
                bases += [other for base in bases if (other := with_constants(base, offered)) != base]
                for name, text in offered if bases else ():
                    for sample in (
                        each for part in text.split("; or ") for each in samples(name, part) or [f"<{part}>"]
                    ):
                        tried += 1
                        lines = (line_of(form.syntax, base | {name: sample}) for base in bases)
                        if cause := refusal(view.codec, lines):
                            faults.append((mnemonic, name, sample, cause))
    return tried, faults


@pytest.mark.parametrize(
    ("gpu", "mnemonics"),
    [
        ("gfx942", "ds_read_b128 v_mfma_f32_32x32x8_bf16 v_add_f32 buffer_store_dwordx2 s_load_dwordx4"),
        (
            "gfx1100",
            "v_wmma_i32_16x16x16_iu8 v_permlanex16_b32 v_fma_f16 v_dual_add_nc_u32 s_waitcnt exp",
        ),
        ("gfx900", "v_cndmask_b32 v_madmk_f32 flat_atomic_add image_gather4 v_fma_f32 v_div_fmas_f32 v_writelane_b32"),
        ("gfx1150", "s_waitcnt_vscnt lds_param_load v_add_f32"),
        ("gfx1201", "global_atomic_add_u32 v_cvt_f32_fp8 v_dot2_f16_f16 s_getreg_b32 v_pk_add_f16"),
        ("gfx1250", "v_dual_fma_f32 v_dual_add_f32 v_dual_cndmask_b32"),
    ],
)
def test_every_offer_assembles(gpu, mnemonics):
    tried, faults = faults_of(gpu, mnemonics.split())
    assert faults == []
    assert tried > 50


def test_a_false_offer_would_be_caught():
    with isa_db.open_database() as database:
        (sample,) = samples("vdst", "4 AGPRs")
        assert refusal(database.codec("gfx942"), [f"ds_read_b128 {sample}, v1"])


if __name__ == "__main__":
    for name in sys.argv[1:]:
        count, failed = faults_of(name)
        print(f"{name}: {len(failed)} of {count} samples failed", *failed, sep="\n", flush=True)
