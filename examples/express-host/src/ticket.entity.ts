import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** Purser has a table of this name too, in a schema of its own. */
@Entity('records')
export class Ticket {
  @PrimaryGeneratedColumn()
  id!: number;

  @Column('text')
  text!: string;
}
