//! An open file of an overlay.

use super::{Body, NodeId, Overlay};
use crate::errno::Errno;
use crate::vfs::{File, Handle, Metadata, Timestamp};

pub struct OverlayFile {
    overlay: Overlay,
    /// While a lower file is not adopted, no node has this id yet.
    id: NodeId,
    /// The lower file, by path and open. It is read until the node has contents of its own.
    lower: Option<(String, Box<dyn File>)>,
}

impl OverlayFile {
    /// Takes over a hold on `id`.
    pub fn new(overlay: &Overlay, id: NodeId) -> Self {
        Self { overlay: overlay.clone(), id, lower: None }
    }

    pub fn read_through(&mut self, path: String, file: Box<dyn File>) {
        self.lower = Some((path, file));
    }

    pub fn into_handle(self, created: bool) -> Result<Handle, Errno> {
        let metadata = self.stat()?;
        Ok(Handle::new(self, metadata, created))
    }

    fn lower(&self) -> Result<&dyn File, Errno> {
        self.lower.as_ref().map(|(_, file)| &**file).ok_or(Errno::EISDIR)
    }

    fn change_metadata(&self, change: impl FnOnce(&mut Metadata)) -> Result<(), Errno> {
        let _changing = self.overlay.0.changing.lock();
        let adopted = self.overlay.0.state.read().tree.get(self.id).is_some();
        let id = match &self.lower {
            Some((path, _)) if !adopted => self.overlay.adopt(path)?,
            _ => self.id,
        };
        self.overlay.change_node(id, change);
        Ok(())
    }
}

impl File for OverlayFile {
    fn stat(&self) -> Result<Metadata, Errno> {
        let own = self.overlay.0.state.read().tree.get(self.id).map(|node| (node.stat(), node.lower.is_some()));
        Ok(match own {
            Some((own, true)) => self.overlay.merge(own, self.lower().and_then(File::stat).ok()),
            Some((own, false)) => self.overlay.as_ours(own),
            None => self.overlay.as_ours(self.lower()?.stat()?),
        })
    }

    fn read_at(&self, offset: u64, limit: usize) -> Result<Vec<u8>, Errno> {
        if let Some(node) = self.overlay.0.state.read().tree.get(self.id)
            && let (Body::File(contents), None) = (&node.body, &node.lower)
        {
            return Ok(contents.read(offset, limit));
        }
        self.lower()?.read_at(offset, limit)
    }

    fn write_at(&self, offset: Option<u64>, bytes: &[u8]) -> Result<u64, Errno> {
        self.overlay.0.state.write().write(self.id, offset, bytes, self.overlay.0.platform.now())
    }

    fn truncate(&self, length: u64) -> Result<(), Errno> {
        self.overlay.0.state.write().truncate(self.id, length, self.overlay.0.platform.now())
    }

    fn sync(&self) -> Result<(), Errno> {
        Ok(())
    }

    fn set_mode(&self, mode: u32) -> Result<(), Errno> {
        self.change_metadata(|metadata| metadata.mode = mode)
    }

    fn set_times(&self, accessed: Timestamp, modified: Timestamp) -> Result<(), Errno> {
        self.change_metadata(|metadata| (metadata.accessed, metadata.modified) = (accessed, modified))
    }
}

impl Drop for OverlayFile {
    fn drop(&mut self) {
        self.overlay.0.state.write().release(self.id, self.lower.as_ref().map(|(path, _)| path.as_str()));
    }
}
