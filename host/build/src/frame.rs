//! Composes `host/portable` around a guest that is left out.
//!
//! A frame is a WASI command that lacks its first nested component. `nodecell export` puts a guest
//! there, so the executable holds each guest once, and editing a guest composes nothing.
//!
//! ```text
//! WASI ──> services ──> guest ──> driver ──> wasi:cli/run
//! ```

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wasm_encoder::{
    Alias, Component, ComponentAliasSection, ComponentExportKind::Instance, ComponentExportSection,
    ComponentInstanceSection, ComponentSectionId, RawSection,
};
use wasmparser::{Chunk, Parser, Payload};
use wit_component::ComponentEncoder;

const LIFECYCLE: &str = "nodecell:process/lifecycle@0.1.0";

/// The release of WASI that guests ask for. Later ones serve it too.
const GUEST_WASI: &str = "0.2.0";

/// The nested components, in the order of their sections.
const GUEST: u32 = 0;
const SERVICES: u32 = 1;
const DRIVER: u32 = 2;

pub fn run(services: &Path, driver: &Path, out: &Path) -> Result<()> {
    let (services, driver) = (componentize(services)?, componentize(driver)?);
    let (outline, driver_outline) = (Outline::of(&services)?, Outline::of(&driver)?);
    let mut frame = Frame::default();

    // The command imports what the services do, so it starts with the same declarations.
    for section in &outline.declarations {
        frame.component.section(section);
    }
    for name in &outline.imports {
        let index = frame.name(name);
        if let Some((interface, _)) = name.split_once('@').filter(|(_, version)| *version != GUEST_WASI) {
            frame.named.push((format!("{interface}@{GUEST_WASI}"), index));
        }
    }
    for data in [&services, &driver] {
        frame.component.section(&RawSection { id: ComponentSectionId::Component.into(), data });
    }
    frame.instantiate(SERVICES, &outline.exports);
    frame.instantiate(GUEST, &[LIFECYCLE]);
    frame.instantiate(DRIVER, &driver_outline.exports);

    let (run, index) = frame.named.last().context("the driver exports nothing")?;
    frame.component.section(ComponentExportSection::new().export(run.as_str(), Instance, *index, None));
    let bytes = frame.component.finish();
    // An unchanged file rebuilds nothing that embeds it.
    if fs::read(out).ok().as_ref() != Some(&bytes) {
        fs::write(out, bytes).with_context(|| format!("writing {}", out.display()))?;
    }
    Ok(())
}

fn componentize(core: &Path) -> Result<Vec<u8>> {
    let encode = || ComponentEncoder::default().validate(true).module(&fs::read(core)?)?.encode();
    encode().with_context(|| format!("making a component of {}", core.display()))
}

/// The outside of a component that imports and exports only instances.
#[derive(Default)]
struct Outline<'a> {
    /// The sections before its first module: its imports, and the types that they use.
    declarations: Vec<RawSection<'a>>,
    imports: Vec<&'a str>,
    exports: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(component: &'a [u8]) -> Result<Self> {
        let (mut outline, mut parser, mut offset, mut declaring) = (Self::default(), Parser::new(0), 0, true);
        while let Chunk::Parsed { consumed, payload } = parser.parse(&component[offset..], true)? {
            offset += consumed;
            match &payload {
                Payload::End(_) => break,
                Payload::ModuleSection { unchecked_range, .. } | Payload::ComponentSection { unchecked_range, .. } => {
                    (offset, declaring) = (offset + unchecked_range.len(), false);
                }
                Payload::ComponentImportSection(imports) => {
                    for import in imports.clone() {
                        outline.imports.push(import?.name.name);
                    }
                }
                Payload::ComponentExportSection(exports) => {
                    for export in exports.clone() {
                        outline.exports.push(export?.name.name);
                    }
                }
                _ => {}
            }
            if let Some((id, range)) = payload.as_section().filter(|_| declaring) {
                outline.declarations.push(RawSection { id, data: &component[range] });
            }
        }
        Ok(outline)
    }
}

#[derive(Default)]
struct Frame {
    component: Component,
    instances: u32,
    /// The instances that a nested component can import, by name.
    named: Vec<(String, u32)>,
}

impl Frame {
    fn next_instance(&mut self) -> u32 {
        self.instances += 1;
        self.instances - 1
    }

    fn name(&mut self, name: &str) -> u32 {
        let index = self.next_instance();
        self.named.push((name.into(), index));
        index
    }

    /// Offers `component` all that has a name, of which it takes what it imports.
    fn instantiate(&mut self, component: u32, exports: &[&str]) {
        let arguments = self.named.iter().map(|(name, index)| (name, Instance, *index));
        self.component.section(ComponentInstanceSection::new().instantiate(component, arguments));
        let instance = self.next_instance();
        for name in exports {
            let alias = Alias::InstanceExport { instance, kind: Instance, name };
            self.component.section(ComponentAliasSection::new().alias(alias));
            self.name(name);
        }
    }
}
