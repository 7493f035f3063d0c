//! A paired-capture manifest, held to the rules of Firestaff's `paired_capture_diff.py`: each picture has its hash and
//! the manifest's size, each side's state is what its evidence says, and the sides' states agree.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use undercroft::{About, Frame, Result, files, refuse};

use super::{CompareOptions, Comparer};
use crate::paired::{self, Hashed, Manifest, Pair, is_identifier};
use crate::picture::{self, SEE_THROUGH};
use crate::read::{self, Format, fields};
use crate::receipt::hash_file;
use crate::report::{Comparison, Entries, Finding, Side};

const REPORT_FILE: &str = "paired_capture_report.json";

/// With `masks`, Firestaff's report is written there too.
pub fn compare_pairs(path: &Path, options: &CompareOptions) -> Result<Comparison> {
    if !matches!(Format::of(path)?, Format::Paired | Format::Json) {
        refuse!(
            "{}: only a paired-capture manifest is compared alone; give a second capture, or --against",
            path.display()
        );
    }
    let manifest: Manifest = read::json(path)?;
    check(&manifest).about_file(path)?;
    let regions = if options.regions.is_empty() { &manifest.regions } else { &options.regions };
    let mut comparer = Comparer::new(options);
    let mut reports = Vec::new();
    for pair in &manifest.captures {
        let place = format!("{}: {}", path.display(), pair.id);
        let Some(firestaff) = &pair.firestaff else { refuse!("{place}: its `firestaff` side is not filled in yet") };
        let (a, a_state) = open_side(path, &manifest, pair, &pair.reference).about("reference").about(&place)?;
        let (b, b_state) = open_side(path, &manifest, pair, firestaff).about("firestaff").about(&place)?;
        let mut states = Entries::new("values");
        super::entries::add_fields(&mut states, "", [a_state, b_state]);
        comparer.add(&format!("{} state", pair.id), Finding::Entries(states));
        comparer.pictures(&pair.id, [&a, &b], regions)?;
        if let Some(Finding::Picture(found)) = comparer.parts.last().map(|part| &part.finding) {
            let (reference, state) = (&pair.reference.picture, &pair.reference.state);
            let (firestaff, regions) = (&firestaff.picture, &found.regions);
            reports.push(json!({ "id": pair.id, "state": state, "reference": reference, "firestaff": firestaff, "regions": regions }));
        }
    }
    let is_paired =
        !comparer.parts.iter().any(|part| matches!(&part.finding, Finding::Entries(it) if it.differing > 0));
    if let Some(folder) = options.masks.as_ref().filter(|_| is_paired) {
        let report = json!({
            "schema": "firestaff.parity.paired_capture_report.v1",
            "producer": crate::receipt::PRODUCER,
            "status": "PAIR_READY_METRIC_ONLY",
            "gameId": manifest.game_id,
            "platformId": manifest.platform_id,
            "referenceBuildId": manifest.reference_build_id,
            "firestaffBuildId": manifest.firestaff_build_id,
            "comparisonStateKeys": manifest.comparison_state_keys,
            "canonicalFrameSize": manifest.frame_size,
            "channelTolerance": options.tolerance,
            "captures": reports,
        });
        files::replace(&folder.join(REPORT_FILE), format!("{report:#}\n").as_bytes())?;
    }
    let side = |name| Side { path: path.display().to_string(), format: format!("its {name} side") };
    Ok(comparer.finish(["reference", "firestaff"].map(side)))
}

fn check(manifest: &Manifest) -> Result<()> {
    if manifest.schema != paired::SCHEMA {
        refuse!("its schema is not {}", paired::SCHEMA);
    }
    if manifest.captures.is_empty() || manifest.regions.is_empty() || manifest.comparison_state_keys.is_empty() {
        refuse!("it needs at least one capture, one region and one state key");
    }
    let names = manifest.regions.iter().map(|region| &region.name).chain(manifest.captures.iter().map(|pair| &pair.id));
    match names.into_iter().find(|name| !is_identifier(name)) {
        Some(name) => refuse!("`{name}` is not a name of letters, digits, dots, hyphens and underscores"),
        None => Ok(()),
    }
}

fn checked_path(manifest: &Path, file: &Hashed) -> Result<PathBuf> {
    let path = manifest.with_file_name(&file.path);
    if Format::of(&path)? == Format::Folder || !hash_file(&path)?.eq_ignore_ascii_case(&file.sha256) {
        refuse!("{} does not have the hash that is listed", path.display());
    }
    Ok(path)
}

/// Firestaff drops a picture's alpha, so the figures here do too.
fn open_side(path: &Path, manifest: &Manifest, pair: &Pair, side: &paired::Side) -> Result<(Frame, fields::Fields)> {
    let mut picture = picture::open(&checked_path(path, &side.picture)?)?;
    picture.pixels.iter_mut().for_each(|pixel| *pixel &= !SEE_THROUGH);
    if picture::size(&picture) != manifest.frame_size {
        refuse!("its picture is {}x{}, which is not the frameSize", picture.width, picture.height);
    }
    let evidence: Value = read::json(&checked_path(path, &side.state_evidence.file)?)?;
    let check = |key: &str, claimed: Option<&Value>| {
        let found = side.state_evidence.bindings.get(key).and_then(|pointer| evidence.pointer(pointer));
        match found.filter(|_| found == claimed) {
            Some(found) => Ok(found),
            None => refuse!("its state evidence does not bear out `{key}`"),
        }
    };
    check(paired::CAPTURE_ID, Some(&json!(pair.id)))?;
    check(paired::IMAGE_HASH, Some(&json!(side.picture.sha256.to_lowercase())))?;
    let mut state = fields::Fields::new();
    for key in &manifest.comparison_state_keys {
        fields::flatten(key, check(key, side.state.pointer(&paired::pointer(key)))?, &mut state);
    }
    Ok((picture, state))
}
