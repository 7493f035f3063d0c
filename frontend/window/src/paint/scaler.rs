//! Sharp scaling: each of the guest's pixels is a flat block, and only a host pixel that straddles two of them is
//! blended. So blocks look equal at any size, and nothing shimmers as it scrolls.

use std::ops::Range;

use egui::Rect;
use undercroft::Frame;

use super::Canvas;

const WHOLE: usize = 256;

/// A host pixel: the guest's pixel in which it starts, the next, and the next one's share out of [`WHOLE`].
type Tap = (usize, usize, u32);

pub(super) fn draw(canvas: &mut Canvas, frame: &Frame, rect: Rect) {
    if frame.pixels.is_empty() {
        return;
    }
    let (left, columns) = taps(frame.width, rect.left()..rect.right(), &canvas.columns);
    let (top, rows) = taps(frame.height, rect.top()..rect.bottom(), &canvas.rows);
    let stretch = |row: usize| -> Vec<u32> {
        let row = &frame.pixels[row * frame.width..][..frame.width];
        let mixed = |&(first, second, share): &Tap| match share {
            0 => row[first],
            _ => blend(row[first], row[second], share),
        };
        columns.iter().map(mixed).collect()
    };
    let mut stretched = vec![None; frame.height];
    for (line, (first, second, share)) in canvas.pixels.chunks_exact_mut(canvas.stride).skip(top).zip(rows) {
        let Some(line) = line.get_mut(left..left + columns.len()) else { return };
        line.copy_from_slice(stretched[first].get_or_insert_with(|| stretch(first)));
        if share != 0 {
            let lower = stretched[second].get_or_insert_with(|| stretch(second));
            line.iter_mut().zip(lower).for_each(|(pixel, lower)| *pixel = blend(*pixel, *lower, share));
        }
    }
}

/// The first host pixel of a span that is within the clip, and a tap for each from there on.
fn taps(source: usize, span: Range<f32>, clip: &Range<usize>) -> (usize, Vec<Tap>) {
    let (start, end) = (span.start.round() as isize, span.end.round() as isize);
    let visible = start.max(clip.start as isize)..end.min(clip.end as isize);
    let tap = |place: isize| {
        let (place, target) = (place.abs_diff(start), end.abs_diff(start));
        let first = place * source / target;
        let overhang = ((place + 1) * source).saturating_sub((first + 1) * target);
        (first, (first + 1).min(source - 1), (overhang * WHOLE / source) as u32)
    };
    (visible.start as usize, visible.map(tap).collect())
}

fn blend(first: u32, second: u32, share: u32) -> u32 {
    let mix = |mask: u32| (((first & mask) * (WHOLE as u32 - share) + (second & mask) * share) / WHOLE as u32) & mask;
    mix(0xFF_00FF) | mix(0x00_FF00)
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn only_a_straddling_pixel_is_blended_wherever_the_picture_is_cut() {
        let frame = Frame { width: 2, height: 1, pixels: vec![0xFF_0000, 0x00_00FF] };
        let drawn = |left: f32| {
            let mut pixels = [0; 5];
            let mut canvas = Canvas { pixels: &mut pixels, stride: 5, columns: 0..5, rows: 0..1 };
            draw(&mut canvas, &frame, Rect::from_min_max(pos2(left, 0.0), pos2(left + 5.0, 1.0)));
            pixels
        };
        assert_eq!(drawn(0.0), [0xFF_0000, 0xFF_0000, 0x7F_007F, 0x00_00FF, 0x00_00FF]);
        assert_eq!(drawn(-2.0), [0x7F_007F, 0x00_00FF, 0x00_00FF, 0, 0]);
        assert_eq!(drawn(9.0), [0; 5]);
    }
}
