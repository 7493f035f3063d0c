//! The report as one page, with no scripts and nothing to fetch. The template escapes every string.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use undercroft::{Frame, Result, encode_png};
use undercroft_trace::Divergence;

use super::text::word;
use super::{Comparison, Finding, Part, Pictures};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

impl Comparison {
    pub fn html(&self) -> Result<String> {
        let verdict = word(self.verdict);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Comparison: " (verdict) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { "Comparison " span class=(verdict) { (verdict) } }
                    @for (letter, side) in ["A", "B"].iter().zip(&self.sides) {
                        p { b { (letter) } " " code { (side.path) } " (" (side.format) ")" }
                    }
                    @if let Some(best) = &self.best { p { (best.to_string()) } }
                    @for flaw in &self.flaws { p.flaw { (flaw) } }
                    @for note in &self.notes { p.note { (note) } }
                    @for part in &self.parts { (section(part)?) }
                    footer { (crate::receipt::PRODUCER) }
                }
            }
        };
        Ok(page.into_string())
    }
}

fn section(part: &Part) -> Result<Markup> {
    let (verdict, details) = (word(part.finding.verdict()), part.finding.details());
    Ok(html! {
        section {
            h2 { (part.name) " " span class=(verdict) { (verdict) } }
            @for line in part.finding.summary() { p { (line) } }
            @if let Finding::Picture(Pictures { views: Some(views), .. }) = &part.finding {
                div.beside {
                    @for (caption, view) in ["A", "B", "Differences"].iter().zip(views) {
                        figure { img alt=(caption) src=(embedded(view)?); figcaption { (caption) } }
                    }
                }
            }
            @if let Finding::Trace(trace) = &part.finding {
                @if let Some(divergence) = &trace.divergence { (context(divergence)) }
            }
            @if !details.is_empty() {
                div.rows { table {
                    tr { th { "Place" } th { "A" } th { "B" } }
                    @for row in &details { tr { @for cell in row { td { (cell) } } } }
                } }
            }
        }
    })
}

fn context(divergence: &Divergence) -> Markup {
    html! {
        @for (letter, side) in ["A", "B"].iter().zip(&divergence.sides) {
            h3 { (letter) ": " (side.place) @if let Some(symbol) = &side.symbol { ", " (symbol) } }
            pre {
                @for line in &side.context { (line) "\n" }
                mark { (side.record.as_deref().unwrap_or("(the trace has ended)")) }
            }
        }
    }
}

fn embedded(picture: &Frame) -> Result<String> {
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(encode_png(picture)?)))
}
