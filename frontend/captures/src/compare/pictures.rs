//! Two pictures, pixel by pixel.

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use undercroft::{About, Frame, Result, files, refuse, save_picture};

use super::{CompareOptions, Comparer, Item};
use crate::Region;
use crate::picture::{self, SEE_THROUGH, channels, rows, size};
use crate::read::Format;
use crate::read::memory::{DOS_MEMORY, Known};
use crate::report::{Figures, Finding, Pictures, Pixel};

const WHITE: u32 = 0xFF_FFFF;
const RED: u32 = 0xFF_0000;
/// On a page. Those that differ may go on to twice this.
const MOST_VIEWS: usize = 100;
/// Named regions are of half this screen.
const DOUBLED_SCREEN: [usize; 2] = [640, 400];

/// Two pictures brought to one size.
pub(super) struct Aligned<'a> {
    frames: [Cow<'a, Frame>; 2],
    /// How many of their pixels make one of the machine's, across and down.
    scale: [usize; 2],
    /// In the machine's pixels.
    regions: Vec<Region>,
    note: Option<String>,
}

impl<'a> Aligned<'a> {
    /// None if one is neither the other's size, nor double it, nor a crop.
    pub fn new(pair: [&'a Frame; 2], wanted: &[Region]) -> Result<Option<Self>> {
        let [small, large] = if size(pair[0]) <= size(pair[1]) { pair } else { [pair[1], pair[0]] }.map(size);
        if small.contains(&0) {
            return Ok(None);
        }
        let doubles = |axis: usize| large[axis] == small[axis] || large[axis] == 2 * small[axis];
        let crop = wanted.iter().cloned().chain(Region::named(large)).find(|region| region.size() == small);
        let mut aligned = Self { frames: pair.map(Cow::Borrowed), scale: [1, 1], regions: wanted.to_vec(), note: None };
        let smaller = &mut aligned.frames[usize::from(size(pair[0]) == large)];
        match crop {
            _ if small == large => {
                let is_named = |region: &Region| Region::named(large.map(|side| side / 2)).any(|it| it == *region);
                if large == DOUBLED_SCREEN && wanted.iter().any(is_named) {
                    aligned.scale = [2, 2];
                }
                // Both are crops of the one region that is wanted.
                if let [region] = &mut aligned.regions[..]
                    && region.size() == large
                {
                    (region.x, region.y) = (0, 0);
                }
            }
            Some(region) => {
                *smaller = Cow::Owned(uncrop(smaller, &region.within(large)?, large));
                aligned.note = Some(format!("the smaller picture is taken to be the region {region}"));
                if wanted.is_empty() {
                    aligned.regions.push(region);
                }
            }
            None if doubles(0) && doubles(1) => {
                aligned.scale = [0, 1].map(|axis| large[axis] / small[axis]);
                *smaller = Cow::Owned(enlarge(smaller, aligned.scale));
                aligned.note = Some(format!("one picture is doubled; places are in {}x{}", small[0], small[1]));
            }
            None => return Ok(None),
        }
        let native = aligned.size();
        if aligned.regions.is_empty() {
            aligned.regions.push(Region::full(native));
        }
        aligned.regions = aligned.regions.iter().map(|region| region.within(native)).collect::<Result<_>>()?;
        Ok(Some(aligned))
    }

    fn size(&self) -> [usize; 2] {
        [self.frames[0].width / self.scale[0], self.frames[0].height / self.scale[1]]
    }

    fn rows(&self, region: &Region) -> impl Iterator<Item = (&[u32], &[u32])> {
        let ([across, down], Region { x, y, width, height, .. }) = (self.scale, region);
        let (x, y, width, height) = (x * across, y * down, width * across, height * down);
        let scaled = Region { name: String::new(), x, y, width, height };
        rows(&self.frames[0], &scaled).zip(rows(&self.frames[1], &scaled))
    }

    /// Gives each colour of B the colour of A that it most often lies on, and no colour of A twice, so that a blank
    /// picture does not match everything.
    fn mapping(&self, region: &Region) -> FxHashMap<u32, u32> {
        let mut counts = FxHashMap::<(u32, u32), usize>::default();
        for (row_a, row_b) in self.rows(region) {
            for (&a, &b) in row_a.iter().zip(row_b).filter(|&(a, b)| (a | b) & SEE_THROUGH == 0) {
                *counts.entry((a, b)).or_default() += 1;
            }
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable_by_key(|&((a, b), count)| (Reverse(count), a != b, a, b));
        let (mut mapping, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for ((a, b), _) in counts {
            if !mapping.contains_key(&b) && taken.insert(a) {
                mapping.insert(b, a);
            }
        }
        mapping
    }

    fn judge(&self, region: &Region, options: &CompareOptions) -> Judge {
        Judge { tolerance: options.tolerance, mapping: options.map_palette.then(|| self.mapping(region)) }
    }

    /// How many pixels differ, or any number above `limit`.
    pub fn distance(&self, options: &CompareOptions, limit: usize) -> usize {
        let (mut count, per_pixel) = (0, self.scale[0] * self.scale[1]);
        for region in &self.regions {
            let judge = self.judge(region, options);
            for (row_a, row_b) in self.rows(region).filter(|(a, b)| options.map_palette || a != b) {
                count += row_a.iter().zip(row_b).filter(|&(&a, &b)| judge.differs(a, b)).count();
                if count.div_ceil(per_pixel) > limit {
                    return usize::MAX;
                }
            }
        }
        count.div_ceil(per_pixel)
    }

    /// The figures, and the mask. One of the machine's pixels differs if any of those that make it does.
    fn measure(&self, region: &Region, options: &CompareOptions) -> (Figures, Frame) {
        let (judge, [across, down]) = (self.judge(region, options), self.scale);
        let total_pixels = region.width * region.height;
        let mut mask = Frame { width: region.width, height: region.height, pixels: vec![WHITE; total_pixels] };
        let (mut ignored, mut error, mut largest, mut first) = (0, 0, 0, None);
        let (mut least, mut most) = ([usize::MAX; 2], [0; 2]);
        for (row, (row_a, row_b)) in self.rows(region).enumerate() {
            for (column, (&a, &b)) in row_a.iter().zip(row_b).enumerate() {
                if (a | b) & SEE_THROUGH != 0 {
                    ignored += 1;
                    continue;
                }
                let errors = judge.errors(a, b);
                error += errors.iter().map(|&error| u64::from(error)).sum::<u64>();
                largest = errors.into_iter().fold(largest, u8::max);
                if judge.differs(a, b) {
                    mask.pixels[row / down * region.width + column / across] = RED;
                    let (x, y) = (region.x + column / across, region.y + row / down);
                    (least, most) = ([least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]);
                    first.get_or_insert_with(|| Pixel { x, y, colours: [a, b].map(|rgb| format!("#{rgb:06X}")) });
                }
            }
        }
        let differing_pixels = mask.pixels.iter().filter(|&&pixel| pixel == RED).count();
        let six_places = |figure: f64| (figure * 1e6).round_ties_even() / 1e6;
        let samples = 3 * (total_pixels * across * down - ignored).max(1);
        let figures = Figures {
            region: region.clone(),
            differing_pixels,
            total_pixels,
            difference_percent: six_places(differing_pixels as f64 * 100.0 / total_pixels as f64),
            mean_absolute_error: six_places(error as f64 / samples as f64),
            largest_channel_difference: largest,
            ignored_pixels: ignored / (across * down),
            bounds: first.as_ref().map(|_| [least[0], least[1], most[0] - least[0] + 1, most[1] - least[1] + 1]),
            first,
            mask_path: None,
        };
        (figures, mask)
    }

    /// A, faint, as a ground to mark differences on.
    fn ground(&self) -> Frame {
        let ([width, height], a) = (self.size(), &self.frames[0]);
        let kept = a.pixels.chunks(a.width).step_by(self.scale[1]).flat_map(|row| row.iter().step_by(self.scale[0]));
        let faint = |&pixel| (0xC0 + channels(pixel).into_iter().map(u32::from).sum::<u32>() / 12) * 0x01_0101;
        Frame { width, height, pixels: kept.map(faint).collect() }
    }
}

struct Judge {
    tolerance: u8,
    mapping: Option<FxHashMap<u32, u32>>,
}

impl Judge {
    fn errors(&self, a: u32, b: u32) -> [u8; 3] {
        let b = self.mapping.as_ref().and_then(|mapping| mapping.get(&b).copied()).unwrap_or(b);
        std::array::from_fn(|channel| channels(a)[channel].abs_diff(channels(b)[channel]))
    }

    #[inline]
    fn differs(&self, a: u32, b: u32) -> bool {
        (a | b) & SEE_THROUGH == 0
            && match &self.mapping {
                Some(mapping) => mapping.get(&b) != Some(&a),
                None if self.tolerance == 0 => a != b,
                None => self.errors(a, b).iter().any(|&error| error > self.tolerance),
            }
    }
}

fn enlarge(picture: &Frame, [across, down]: [usize; 2]) -> Frame {
    let rows = picture.pixels.chunks(picture.width).flat_map(|row| std::iter::repeat_n(row, down));
    let mut pixels = Vec::with_capacity(picture.pixels.len() * across * down);
    rows.flatten().for_each(|&pixel| pixels.extend(std::iter::repeat_n(pixel, across)));
    Frame { width: picture.width * across, height: picture.height * down, pixels }
}

/// A crop in its place, with nothing around it.
fn uncrop(crop: &Frame, region: &Region, [width, height]: [usize; 2]) -> Frame {
    let mut pixels = vec![SEE_THROUGH; width * height];
    for (row, from) in pixels.chunks_mut(width).skip(region.y).zip(crop.pixels.chunks(crop.width)) {
        row[region.x..][..region.width].copy_from_slice(from);
    }
    Frame { width, height, pixels }
}

impl Comparer<'_> {
    /// A PC's whole memory stands for its screen beside a picture, and wherever a region is asked for.
    pub(super) fn is_for_picture(&self, item: &Item, is_beside_picture: bool) -> bool {
        let is_dos_memory = item.format == Format::Dump
            && Known::named(&item.path).is_none_or(|known| known == DOS_MEMORY)
            && item.path.metadata().is_ok_and(|file| file.len() == DOS_MEMORY.size as u64);
        item.format.is_picture() || (is_dos_memory && (is_beside_picture || !self.options.regions.is_empty()))
    }

    pub(super) fn picture_of(&mut self, item: &Item) -> Result<Frame> {
        if item.format.is_picture() {
            return picture::open(&item.path);
        }
        self.notes.push(format!("{}: its screen is given Captive's palette, as by OpenCaptive", item.path.display()));
        let memory = files::read(&item.path, DOS_MEMORY.size as u64)?;
        let Some(screen) = picture::from_dos_memory(&memory) else { refuse!("{}: no screen", item.path.display()) };
        Ok(screen)
    }

    pub(super) fn picture_files(&mut self, name: &str, [a, b]: [&Item; 2]) -> Result<()> {
        let (a, b) = (self.picture_of(a)?, self.picture_of(b)?);
        self.pictures(name, [&a, &b], &self.options.regions)
    }

    pub(super) fn pictures(&mut self, name: &str, pair: [&Frame; 2], regions: &[Region]) -> Result<()> {
        let Some(aligned) = Aligned::new(pair, regions).about(name)? else {
            let [a, b] = pair.map(|picture| format!("{}x{}", picture.width, picture.height));
            self.unlike(name, format!("A is {a} and B is {b}; only an exact doubling or a region's crop is matched"));
            return Ok(());
        };
        self.notes.extend(aligned.note.iter().map(|note| format!("{name}: {note}")));
        if pair[0].pixels.iter().all(|&pixel| pixel == pair[0].pixels[0]) {
            self.notes.push(format!("{name}: A is all one colour"));
        }
        let mut marked = self.options.keeps_pictures.then(|| aligned.ground());
        let mut regions = Vec::new();
        for (index, region) in aligned.regions.iter().enumerate() {
            let (mut figures, mask) = aligned.measure(region, self.options);
            if let Some(folder) = &self.options.masks {
                let id = crate::read::plain_name(name);
                let file = format!("capture{:04}.region{index:04}.{id}.{}.mask.png", self.pictures, region.name);
                std::fs::create_dir_all(folder).about_file(folder)?;
                save_picture(&mask, &folder.join(&file))?;
                figures.mask_path = Some(folder.join(file).display().to_string());
            }
            if let Some(marked) = &mut marked {
                for (place, _) in mask.pixels.iter().enumerate().filter(|&(_, &pixel)| pixel == RED) {
                    marked.pixels[(region.y + place / region.width) * marked.width + region.x + place % region.width] =
                        RED;
                }
            }
            regions.push(figures);
        }
        let views = marked.filter(|_| self.has_room_for_views(&regions));
        let views = views.map(|marked| [pair[0].clone(), pair[1].clone(), marked]);
        self.pictures += 1;
        self.add(name, Finding::Picture(Pictures { size: aligned.size(), regions, views }));
        Ok(())
    }

    fn has_room_for_views(&mut self, regions: &[Figures]) -> bool {
        let differs = regions.iter().any(|region| region.differing_pixels > 0);
        let has_room = self.views < if differs { 2 * MOST_VIEWS } else { MOST_VIEWS };
        self.views += usize::from(has_room);
        has_room
    }
}
