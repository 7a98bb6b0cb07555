//! The files that every sandbox starts with.

use super::overlay::{Body, Contents, Node, NodeId, ROOT, Tree};
use super::path;

/// An immutable tree. Sandboxes share it until they change it, so a clone copies no file.
#[derive(Clone)]
pub struct Image(Tree);

impl Image {
    /// Starts with `/tmp`, `/etc`, `/usr/bin` and the link `/bin`. `/dev` is mounted over it later.
    pub fn builder() -> ImageBuilder {
        let mut builder = ImageBuilder(Tree::new(Node::new(Body::directory(), 0o755, 0)));
        builder.directory("/tmp", 0o1777).directory("/etc", 0o755).directory("/usr/bin", 0o755);
        builder.symlink("/bin", "usr/bin");
        builder
    }

    pub(super) fn tree(&self) -> Tree {
        self.0.clone()
    }
}

/// Each method makes the directories above its path, and replaces what was at it, but for a
/// directory by a directory. Symlinks in the path are not followed.
pub struct ImageBuilder(Tree);

impl ImageBuilder {
    pub fn directory(&mut self, path: &str, mode: u32) -> &mut Self {
        let id = self.reach(&path::normalize("", path));
        self.0.node_mut(id).metadata.mode = mode;
        self
    }

    pub fn file(&mut self, path: &str, mode: u32, bytes: &[u8]) -> &mut Self {
        let mut contents = Contents::default();
        contents.write(0, bytes);
        self.add(path, Node::new(Body::File(contents), mode, 0))
    }

    pub fn symlink(&mut self, path: &str, contents: &str) -> &mut Self {
        self.add(path, Node::new(Body::Symlink(contents.into()), 0o777, 0))
    }

    pub fn build(&mut self) -> Image {
        Image(self.0.clone())
    }

    fn add(&mut self, path: &str, node: Node) -> &mut Self {
        let path = path::normalize("", path);
        let (parent, name) = path::split(&path);
        let parent = self.reach(parent);
        self.insert(parent, name, node);
        self
    }

    fn reach(&mut self, directory: &str) -> NodeId {
        path::components(directory).fold(ROOT, |parent, name| match self.0.child(parent, name) {
            Some(child) if self.0.node(child).is_directory() => child,
            _ => self.insert(parent, name, Node::new(Body::directory(), 0o755, 0)),
        })
    }

    fn insert(&mut self, parent: NodeId, name: &str, node: Node) -> NodeId {
        let id = self.0.new_id();
        self.0.insert(id, node);
        self.0.attach(parent, name, id);
        id
    }
}
