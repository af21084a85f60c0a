//! Parquet, read a column at a time.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{
    Compression, ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical,
};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType,
    Int32Type, Int64Type, Int96Type,
};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnDescriptor, Type};
use rayon::prelude::*;
use ulearn_tables::{Cells, Sheet, Texts};
use ulearn_task::Diagnostic;

/// Larger whole numbers than this are not exact as floats.
const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
/// Values are decoded this many at a time.
const BATCH: usize = 1 << 16;

type Reader = SerializedFileReader<File>;

pub(crate) fn read(path: &Path) -> Result<Sheet> {
    let reader = Reader::new(File::open(path)?)?;
    let descriptors = reader.metadata().file_metadata().schema_descr().columns();
    let is_flat = |column: &ColumnDescriptor| column.max_rep_level() == 0;
    let (flat, nested): (Vec<usize>, Vec<usize>) =
        (0..descriptors.len()).partition(|&at| is_flat(&descriptors[at]));
    // Each thread opens the file for itself, since copies of one handle share their place in it.
    let read = |&at: &usize| column(&Reader::new(File::open(path)?)?, at, &descriptors[at]);
    let note = |at: usize| {
        let name = ulearn_model::printable(&descriptors[at].path().string());
        Diagnostic::note(format!("the column `{name}` holds lists, and is left out"))
    };
    Ok(Sheet {
        names: flat.iter().map(|&at| descriptors[at].path().string()).collect(),
        columns: flat
            .par_iter()
            .map(read)
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_>>()?,
        notes: nested.into_iter().map(note).collect(),
        ..Sheet::default()
    })
}

/// Each row's value in a column, as `convert` makes it.
fn values<T: DataType, V>(
    reader: &Reader,
    at: usize,
    convert: impl Fn(Option<&T::T>) -> V,
) -> Result<Vec<V>> {
    let present = reader.metadata().file_metadata().schema_descr().column(at).max_def_level();
    let (mut all, mut levels, mut batch) = (Vec::new(), Vec::new(), Vec::new());
    for group in 0..reader.num_row_groups() {
        let mut column =
            get_typed_column_reader::<T>(reader.get_row_group(group)?.get_column_reader(at)?);
        while let rows @ 1.. = column.read_records(BATCH, Some(&mut levels), None, &mut batch)?.0 {
            levels.resize(rows, present);
            let mut values = batch.iter();
            all.extend(
                levels
                    .drain(..)
                    .map(|level| convert((level == present).then(|| values.next()).flatten())),
            );
            batch.clear();
        }
    }
    Ok(all)
}

fn column(reader: &Reader, at: usize, descriptor: &ColumnDescriptor) -> Result<Cells> {
    let is_unsigned =
        matches!(descriptor.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    let is_decimal = descriptor.converted_type() == ConvertedType::DECIMAL;
    let big_endian = |bytes: &[u8]| {
        let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
        bytes.iter().fold(sign, |whole, &byte| whole << 8 | i128::from(byte))
    };
    let wholes = match descriptor.physical_type() {
        Physical::INT32 if is_unsigned => {
            values::<Int32Type, _>(reader, at, |it| Some(i128::from(*it? as u32)))?
        }
        Physical::INT64 if is_unsigned => {
            values::<Int64Type, _>(reader, at, |it| Some(i128::from(*it? as u64)))?
        }
        Physical::INT32 => values::<Int32Type, _>(reader, at, |it| Some(i128::from(*it?)))?,
        Physical::INT64 => values::<Int64Type, _>(reader, at, |it| Some(i128::from(*it?)))?,
        Physical::BYTE_ARRAY if is_decimal => {
            values::<ByteArrayType, _>(reader, at, |it| Some(big_endian(it?.data())))?
        }
        Physical::FIXED_LEN_BYTE_ARRAY if is_decimal => {
            values::<FixedLenByteArrayType, _>(reader, at, |it| Some(big_endian(it?.data())))?
        }
        Physical::DOUBLE => {
            return Ok(Cells::Numbers(values::<DoubleType, _>(reader, at, |it| {
                *it.unwrap_or(&f64::NAN)
            })?));
        }
        // By way of text, a single-precision 0.1 is the same number as in any other file.
        Physical::FLOAT => {
            let widened = |it: Option<&f32>| {
                it.and_then(|it| it.to_string().parse().ok()).unwrap_or(f64::NAN)
            };
            return Ok(Cells::Numbers(values::<FloatType, _>(reader, at, widened)?));
        }
        Physical::INT96 => {
            return Ok(Cells::Moments(values::<Int96Type, _>(reader, at, |it| {
                it.map_or(f64::NAN, |it| it.to_seconds() as f64)
            })?));
        }
        Physical::BOOLEAN => {
            let word = |it: Option<&bool>| it.map_or("", |&it| if it { "true" } else { "false" });
            return Ok(Cells::Texts(
                values::<BoolType, _>(reader, at, word)?.into_iter().collect(),
            ));
        }
        Physical::BYTE_ARRAY => {
            return Ok(texts(values::<ByteArrayType, _>(reader, at, |it| it.cloned())?));
        }
        Physical::FIXED_LEN_BYTE_ARRAY => {
            return Ok(texts(values::<FixedLenByteArrayType, _>(reader, at, |it| {
                Some(ByteArray::clone(it?))
            })?));
        }
    };

    let each = |convert: &dyn Fn(i128) -> f64| {
        wholes.iter().map(|it| it.map_or(f64::NAN, convert)).collect()
    };
    let moments =
        |per_second: i128| Cells::Moments(each(&|ticks| ticks.div_euclid(per_second) as f64));
    Ok(match (descriptor.converted_type(), descriptor.logical_type_ref()) {
        (ConvertedType::DATE, _) => Cells::Moments(each(&|days| days as f64 * 86_400.0)),
        (ConvertedType::TIMESTAMP_MILLIS, _) => moments(1000),
        (ConvertedType::TIMESTAMP_MICROS, _) => moments(1_000_000),
        (_, Some(LogicalType::Timestamp(timestamp))) => moments(match timestamp.unit {
            TimeUnit::MILLIS => 1000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        }),
        (ConvertedType::DECIMAL, _) => {
            let scale = descriptor.type_scale();
            Cells::Numbers(each(&|units| format!("{units}e-{scale}").parse().unwrap_or(f64::NAN)))
        }
        _ if wholes.iter().flatten().all(|it| it.unsigned_abs() < EXACT) => {
            Cells::Numbers(each(&|it| it as f64))
        }
        _ => Cells::Texts(
            wholes.iter().map(|it| it.map(|it| it.to_string()).unwrap_or_default()).collect(),
        ),
    })
}

/// Bytes that are not text, such as those of a UUID, are spelt in hexadecimal.
fn texts(cells: Vec<Option<ByteArray>>) -> Cells {
    let mut texts = Texts::default();
    for bytes in cells.iter().map(|cell| cell.as_ref().map_or(&[][..], ByteArray::data)) {
        match std::str::from_utf8(bytes) {
            Ok(text) => texts.push(text),
            Err(_) => {
                texts.push(&String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
            }
        }
    }
    Cells::Texts(texts)
}

/// The bytes of a file with these columns: whole numbers, other numbers, or else text.
pub(crate) fn write(names: &[String], columns: &[Cells]) -> Result<Vec<u8>> {
    let physical = |cells: &Cells| match cells {
        Cells::Integers(_) => Physical::INT64,
        Cells::Numbers(_) => Physical::DOUBLE,
        _ => Physical::BYTE_ARRAY,
    };
    let field = |(name, cells): (&String, &Cells)| {
        let field = Type::primitive_type_builder(name, physical(cells))
            .with_repetition(Repetition::REQUIRED);
        let logical = (physical(cells) == Physical::BYTE_ARRAY).then_some(LogicalType::String);
        field.with_logical_type(logical).build().map(Arc::new)
    };
    let fields = names.iter().zip(columns).map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    let mut group = writer.next_row_group()?;
    for cells in columns {
        let mut column = group.next_column()?.expect("the schema has a field for each column");
        match cells {
            Cells::Integers(wholes) => {
                column.typed::<Int64Type>().write_batch(wholes, None, None)?
            }
            Cells::Numbers(numbers) => {
                column.typed::<DoubleType>().write_batch(numbers, None, None)?
            }
            _ => {
                let texts =
                    Vec::from_iter((0..cells.rows()).map(|row| ByteArray::from(&*cells.text(row))));
                column.typed::<ByteArrayType>().write_batch(&texts, None, None)?
            }
        };
        column.close()?;
    }
    group.close()?;
    writer.into_inner()
}
