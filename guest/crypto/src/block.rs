//! AES of any key size as one type, so that each mode is compiled once and not three times.

use aes::cipher::consts::{U8, U16};
use aes::cipher::{
    Block, BlockCipherDecBackend, BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncBackend,
    BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser, InOut, KeyInit, ParBlocks, ParBlocksSizeUser,
};

pub enum Aes {
    Short(Box<aes::Aes128>),
    Medium(Box<aes::Aes192>),
    Long(Box<aes::Aes256>),
}

impl Aes {
    pub fn new(key: &[u8]) -> Option<Aes> {
        Some(match key.len() {
            16 => Aes::Short(Box::new(aes::Aes128::new_from_slice(key).ok()?)),
            24 => Aes::Medium(Box::new(aes::Aes192::new_from_slice(key).ok()?)),
            _ => Aes::Long(Box::new(aes::Aes256::new_from_slice(key).ok()?)),
        })
    }
}

impl BlockSizeUser for Aes {
    type BlockSize = U16;
}

/// Bit-sliced AES does several blocks for the price of one.
impl ParBlocksSizeUser for Aes {
    type ParBlocksSize = U8;
}

macro_rules! direction {
    ($cipher:ident, $backend:ident, $closure:ident, $with:ident, $one:ident, $several:ident, $slice:ident, $run:ident) => {
        impl Aes {
            #[inline(never)]
            pub(crate) fn $run(&self, blocks: &mut [Block<Self>]) {
                match self {
                    Aes::Short(cipher) => cipher.$slice(blocks),
                    Aes::Medium(cipher) => cipher.$slice(blocks),
                    Aes::Long(cipher) => cipher.$slice(blocks),
                }
            }
        }

        impl $cipher for Aes {
            fn $with(&self, work: impl $closure<BlockSize = U16>) {
                work.call(self);
            }
        }

        impl $backend for Aes {
            fn $one(&self, block: InOut<'_, '_, Block<Self>>) {
                self.$run(std::slice::from_mut(block.into_out_with_copied_in()));
            }

            fn $several(&self, blocks: InOut<'_, '_, ParBlocks<Self>>) {
                self.$run(blocks.into_out_with_copied_in());
            }
        }
    };
}

direction!(
    BlockCipherEncrypt,
    BlockCipherEncBackend,
    BlockCipherEncClosure,
    encrypt_with_backend,
    encrypt_block,
    encrypt_par_blocks,
    encrypt_blocks,
    seal
);
direction!(
    BlockCipherDecrypt,
    BlockCipherDecBackend,
    BlockCipherDecClosure,
    decrypt_with_backend,
    decrypt_block,
    decrypt_par_blocks,
    decrypt_blocks,
    open
);
