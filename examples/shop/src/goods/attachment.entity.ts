import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { asNumber } from '../as-number.js';
import { Good } from './good.entity.js';

const primaryKeyConstraintName = 'shop_attachments_pk';

@Entity('shop_attachments')
export class Attachment {
  @PrimaryColumn('text', { collation: 'C', primaryKeyConstraintName })
  @ForeignKey(() => Good, { name: 'shop_attachments_good' })
  sku!: string;

  @PrimaryColumn('text', { collation: 'C', primaryKeyConstraintName })
  name!: string;

  @PrimaryColumn('text', { primaryKeyConstraintName })
  sha256!: string;

  /** Purser holds the bytes under this id. */
  @Column('text', { name: 'file_id' })
  fileId!: string;

  @Column('bigint', { transformer: asNumber })
  size!: number;
}
