import { Column, Entity, PrimaryGeneratedColumn, Unique } from 'typeorm';

@Entity('freezes')
@Unique('freezes_unit', ['unit'])
export class Freeze {
  @PrimaryGeneratedColumn('identity', { primaryKeyConstraintName: 'freezes_pk' })
  id!: number;

  @Column('text')
  unit!: string;

  @Column('text')
  reason!: string;

  /** How many calls it has turned away. */
  @Column('integer', { default: 0 })
  refused!: number;
}
